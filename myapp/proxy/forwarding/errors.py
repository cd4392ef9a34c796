from myapp.errors import RefusedError


class BadGatewayError(RefusedError):
    """The upstream gave no answer that could be passed on."""

    code, status = "bad_gateway", 502


class GatewayTimeoutError(BadGatewayError):
    code, status = "gateway_timeout", 504


class UnansweredError(BadGatewayError):
    """The connection ended before the first byte of an answer."""
