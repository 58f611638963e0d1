"""Reading a study: its cue weights, and the charts, tables and report made from them.

These modules return data:
    analysis        the joint fit of a project's answers or of a table's
    weights         the same for a path, as the `weights` command needs it
    occasions       blocks and visits, as factors of that fit
    readout         what there is to show of everyone, a group or one session
    session_blocks  a session's own running estimates, block by block
    categories      a result label by label
    numbers         intercepts, boundaries, thresholds and spreads, as one list
    predictions     each stimulus's likeliest label
    surface         the regression's predictions between the stimuli
    arrangement     the order of the weights, and where each factor goes in a figure
    cells           conditions averaged into a figure's points
    naming          the names and units that the researcher gives

These present it:
    wording         captions, headlines and text tables
    charts          the figures
    report          the report's sections, with the methods paragraphs
    tables          the exported trials and sessions
    result_tables   the exported numbers of the fit
    columns         what those two share
    r_script        the R script that goes with them
"""
