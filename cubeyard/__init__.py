"""What users of Cubeyard import. It needs no server library."""

TYPE_CHECKING = False  # importing `typing` would slow down each task that imports this package
if TYPE_CHECKING:
    from cubeyard.client import Client as Client
else:

    def __getattr__(name):
        if name != "Client":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from cubeyard.client import Client

        return Client

    def __dir__():
        return [*globals(), "Client"]
