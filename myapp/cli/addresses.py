from cubeyard.client.moving import addresses_now
from myapp.cli.calling import AtHome, Routes
from myapp.settings import load_settings
from myapp.supervisor.record import running_server


def server_address(opened: Routes) -> str:
    """Where people reach it. Empty for a home on which none runs."""
    if not isinstance(opened, AtHome):
        return addresses_now((load_settings().url or "").rstrip("/")).public_url
    server = running_server(opened.installation.home)
    return opened.installation.settings.public_url or (server.url if server else "")
