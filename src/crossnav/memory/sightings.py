"""Turns what the models find in one frame into sightings in 3D."""

import numpy as np
from scipy import ndimage

from crossnav.arrays import Bools, Floats
from crossnav.messages import Sighting
from crossnav.perception.interfaces import Detection
from crossnav.sensing.frame import Frame
from crossnav.sensing.sampling import Samples

BORDER = 0.1  # of the image's size; a mask centred in this band is mostly out of view
FEWEST_PATCHES, CONVINCING_PATCHES = 3, 6
MISSING_PATCH = 0.7  # the similarity that stands in for each patch that a small region lacks
DOUBT = 3.0  # features are overconfident: a similarity of 0.9 is as good as a detector's 0.7


def outline(thing: str, similarity: Floats, threshold: float, frame: Frame) -> list[Detection]:
    """Boxes for a thing that the detector has not boxed, from the frame's similarity grid."""
    regions, _ = ndimage.label(similarity > threshold)
    tall, wide = np.divide(frame.depth.shape, similarity.shape)
    detections = []
    for name, (rows, columns) in enumerate(ndimage.find_objects(regions), 1):
        values = np.sort(similarity[regions == name])
        if len(values) >= FEWEST_PATCHES:
            sides = (columns.start * wide, rows.start * tall, columns.stop * wide, rows.stop * tall)
            left, top, right, bottom = map(round, sides)
            best = np.append([MISSING_PATCH] * CONVINCING_PATCHES, values)[-CONVINCING_PATCHES:]
            score = float(1 - DOUBT * (1 - best.mean()))
            detections.append(Detection(thing, score, (left, top, right, bottom)))
    return detections


def lift(frame: Frame, detection: Detection, mask: Bools, samples: Samples) -> Sighting | None:
    """Its near side and its similarity are left to the caller."""
    if len(points := samples.points) < 8:
        return None
    middle = points[np.argmin(np.linalg.norm(points - np.median(points, axis=0), axis=1))]
    left, top, right, bottom = detection.box
    box_area = max((right - left) * (bottom - top), 1)
    centre = np.array([samples.rows.mean(), samples.columns.mean()]) / frame.depth.shape
    return Sighting(
        position=middle,
        nearest=middle,
        score=detection.score,
        image_share=box_area / frame.depth.size,
        mask_fill=int(np.count_nonzero(mask & (frame.depth > 0))) / box_area,
        at_border=bool(np.abs(centre - 0.5).max() > 0.5 - BORDER),
        similarity=0.0,
    )


def better_half(similarities: Floats) -> float:
    """Its mean. Features blur, so an object's rim takes on its background's."""
    return float(np.sort(similarities)[len(similarities) // 2 :].mean()) if len(similarities) else 0
