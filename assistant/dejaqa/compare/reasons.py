"""Why a difference was muted."""

from enum import StrEnum


class Reason(StrEnum):
    """Stores and JSON reports hold these texts, so they never change."""

    LEARNED = "varied while recording"
    CAME_AND_WENT = "came and went while recording"
    MEMBERS_VARIED = "members varied while recording"
    MEMBERS_BY_RULE = "members, by rule"
    IGNORED = "ignore rule"
    NULLABLE = "nullable rule"
    OPTIONAL = "optional rule"
    TOLERANCE = "tolerance"
    SHAPE_OF_TEXT = "compare: shape"
    SHAPE = "values and members, by compare: shape"
    SECRET = "secret"
    UNSEEN = "secret, which no rule can see unless `not_secret` names it"
    EMBEDDED = "compared as JSON"
    CLOCK = "clock"
    DURATION = "duration"
    BASE_URL = "base URL"
    ORDER = "order"
    ASSET = "asset name"
    PORT = "ephemeral port"
    POD = "pod name"
    TEMPORARY = "temporary folder"
    TRACE = "request id"
    RESTART = "restart"
    RECREATED = "re-created data"
    ONE_SAMPLE = "an id, which one sample cannot show to be steady"
    # These only say what changed. One of the three above must say why.
    PROCESS_ID = "process id"
    RANDOM_ID = "random id"
    SHORT_ID = "short id"
    NAME = "name"
    SERIAL = "counted id"
    LONG_NUMBER = "long number"
    ADDRESS = "private address"
    LATER = "another time"


DRAWN = frozenset({Reason.RANDOM_ID, Reason.SHORT_ID})
IDS = DRAWN | ({Reason.NAME, Reason.SERIAL, Reason.LONG_NUMBER})
DOUBTFUL = IDS | {Reason.PROCESS_ID, Reason.ADDRESS, Reason.LATER}
