"""Reading and writing the files of other tools. Nothing here knows the database."""
