from tests.servers.conftest import machine, mysql, postgresql, redis

__all__ = ["machine", "mysql", "postgresql", "redis"]
