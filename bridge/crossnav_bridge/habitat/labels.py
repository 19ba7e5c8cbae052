"""Which of HM3D's free-text labels count as which category."""

import re

from crossnav.perception.naming import category_name

_LABELS = {
    "chair": r"chair|armchair|highchair|recliner|chair stand|(bar|bean bag|camping|computer|desk"
    r"|dining|folded|folding|high|lounge|office|patio|rocking|sofa) chair",
    "bed": r"bed|bed small|bedframe|bed frame|crib|(bunk|single|double|queen|king) bed",
    "toilet": r"toilet|toilet seat",
    "plant": r"plant|houseplant|planter|flower|flowerpot|flower (pot|vase|stand)|dried flowers"
    r"|(decorative|potted|indoor) plant",
    "sofa": r"sofa|couch|loveseat|settee|sofa (seat|set)|(circular|l shaped|sectional) sofa",
    "tv_monitor": r"tv|television|monitor|computer monitor"
    r"|(led|wall|wall mounted|flat screen|flatscreen) tv",
}


def category_of(label: str) -> str:
    """The benchmark's category for a label. Any other label is a category of its own.

    Goals are read more freely than the benchmark reads labels: the goal "flowers" means `plant`,
    but an object with that label is no plant to the benchmark. It becomes "other flowers".
    """
    words = " ".join(re.sub(r"[_/-]", " ", label.lower()).split())
    for category, pattern in _LABELS.items():
        if re.fullmatch(pattern, words):
            return category
    return f"other {words}" if category_name(words) in _LABELS else words
