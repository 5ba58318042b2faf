"""Why a difference was muted, where that is not a recognised kind of noise."""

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
