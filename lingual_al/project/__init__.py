"""The project folder: settings, all SQL, migrations, backups and merging."""
