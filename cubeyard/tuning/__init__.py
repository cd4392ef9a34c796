"""The document of a study: its types, reading and checks, and the translations from Katib and NNI."""
