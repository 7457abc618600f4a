"""Logs go to stderr: readable on a terminal, and JSON lines anywhere else."""

import io
import logging
import sys
import threading

import structlog


class _Forwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = min(max(record.levelno // 10 * 10, logging.DEBUG), logging.CRITICAL)
        raised = {"exc_info": record.exc_info} if record.exc_info else {}
        try:
            text = record.getMessage()
        except Exception:
            text = f"{record.msg!r} % {record.args!r}"
        structlog.get_logger().log(level, text, source=record.name, **raised)


class StderrToLog(io.TextIOBase):
    """Replaces standard error, so that what a plugin prints there goes to the log."""

    _begun = ""

    def write(self, text: str) -> int:
        *lines, self._begun = (self._begun + text).split("\n")
        for line in lines:
            structlog.get_logger().info(line, source="stderr")
        return len(text)

    def fileno(self) -> int:
        return 2


def configure_logs() -> None:
    on_terminal: list[structlog.typing.Processor] = [
        structlog.processors.TimeStamper(fmt="%H:%M:%S", utc=False),
        structlog.dev.ConsoleRenderer(
            repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
        ),
    ]
    elsewhere: list[structlog.typing.Processor] = [
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
        structlog.processors.JSONRenderer(),
    ]
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.contextvars.merge_contextvars,
            *(on_terminal if sys.stderr.isatty() else elsewhere),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    # Without this, libraries, plugins and Python itself would write plain text.
    logging.basicConfig(handlers=[_Forwarder()], level=logging.INFO, force=True)
    logging.captureWarnings(True)
    log = structlog.get_logger()
    if not sys.stderr.isatty():
        sys.excepthook = lambda *raised: log.critical("the program failed", exc_info=raised)
    threading.excepthook = lambda hook: log.error("a thread failed", exc_info=hook.exc_value)
    sys.unraisablehook = lambda hook: log.error("an error was ignored", exc_info=hook.exc_value)
