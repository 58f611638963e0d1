"""Sphinx's settings for the manual. The site is opened from disk, so it may load nothing from other hosts."""

project = "Lingual AL"
extensions = ["myst_parser"]
exclude_patterns = ["architecture.md"]  # it is for programmers, who have the repository
myst_heading_anchors = 3  # so that links to a section work both here and in the repository
smartquotes = False  # or the two hyphens of an option would become a dash

html_theme = "furo"
html_title = "Lingual AL manual"
html_favicon = "../resources/icon.svg"
html_copy_source = False
html_use_index = False
html_show_copyright = False
html_show_sphinx = False
html_show_search_summary = False  # a browser lets no page on disk read another
html_theme_options = {"top_of_page_buttons": []}
