"""The programs of the built-in job templates. The package is internal, but pipelines pin its command line."""
