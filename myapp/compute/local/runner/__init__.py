"""The processes that run tasks, apart from the server: one launcher, and the supervisors that it forks.

They start without site-packages, to stay small and quick to fork. So this package imports only the
standard library and, by relative imports, itself.
"""
