"""What onefold raises. Each message is the command line's: the place, the problem, then how to fix it."""


class OnefoldError(Exception):
    """The base class of every error that onefold raises."""


class CallError(OnefoldError, ValueError):
    """The arguments contradict each other or the inputs."""


class ConfigError(OnefoldError, ValueError):
    """A config or model is malformed, or does not fit the input."""


class InputError(OnefoldError, ValueError):
    """An input cannot be read as records."""


class OutputError(OnefoldError):
    """The results cannot be written."""


class DatabaseError(OnefoldError):
    """A database cannot be reached, or has failed."""


class BusyError(OnefoldError):
    """Another run is writing to the store."""


class ServiceError(OnefoldError):
    """A model cannot be downloaded, or a service gives no embeddings."""


class InternalError(OnefoldError):
    """A fault in onefold itself."""


class OnefoldWarning(UserWarning):
    """Something to know before trusting a result."""
