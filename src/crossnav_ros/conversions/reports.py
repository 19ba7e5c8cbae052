"""What mapping, stair perception and semantic memory report about a frame."""

from collections.abc import Iterable

import numpy as np
from lifelong_crossnav import msg
from std_msgs.msg import Header

from crossnav.mapping.floor_plan import SQUARES
from crossnav.messages import (
    Candidate,
    Cells,
    FloorPlan,
    Kind,
    MapUpdate,
    MemoryReport,
    Sighting,
    StairCue,
    StairReport,
    Thing,
)
from crossnav_ros.conversions.basics import (
    array_from_ros,
    array_to_ros,
    image_from_ros,
    image_to_ros,
    point_from_ros,
    point_to_ros,
    vector_to_ros,
)


def candidates_to_ros(candidates: Iterable[Candidate]) -> list[msg.Candidate]:
    return [
        msg.Candidate(
            kind=int(candidate.kind),
            position=point_to_ros(candidate.position),
            direction=vector_to_ros(candidate.direction),
            strength=float(candidate.strength),
        )
        for candidate in candidates
    ]


def candidates_from_ros(candidates: Iterable[msg.Candidate]) -> tuple[Candidate, ...]:
    return tuple(
        Candidate(Kind(c.kind), point_from_ros(c.position), point_from_ros(c.direction), c.strength)
        for c in candidates
    )


def cells_to_ros(cells: Cells) -> msg.Cells:
    return msg.Cells(
        ids=array_to_ros(cells.ids, np.int32),
        positions=array_to_ros(cells.positions, np.float32),
        states=array_to_ros(cells.states, np.uint8),
        links=array_to_ros(cells.links, np.int32),
        distances=array_to_ros(cells.distances, np.float32),
        sides=array_to_ros(cells.sides, np.uint8),
        walls=array_to_ros(cells.walls, np.uint8),
    )


def cells_from_ros(cells: msg.Cells) -> Cells:
    return Cells(
        ids=array_from_ros(cells.ids),
        positions=array_from_ros(cells.positions, 3),
        states=array_from_ros(cells.states),
        links=array_from_ros(cells.links, 8),
        distances=array_from_ros(cells.distances, 3),
        sides=array_from_ros(cells.sides, 8),
        walls=array_from_ros(cells.walls, 8, 2),
    )


def plan_to_ros(plan: FloorPlan | None) -> msg.FloorPlan:
    if plan is None:
        return msg.FloorPlan()
    tops = array_to_ros(plan.tops, np.uint8)
    corner = point_to_ros(plan.corner)
    return msg.FloorPlan(corner=corner, square=plan.square, tops=tops)


def plan_from_ros(plan: msg.FloorPlan) -> FloorPlan | None:
    if not plan.square:
        return None
    return FloorPlan(point_from_ros(plan.corner), plan.square, array_from_ros(plan.tops, SQUARES))


def map_update_to_ros(update: MapUpdate, header: Header) -> msg.MapUpdate:
    return msg.MapUpdate(
        header=header,
        frame_id=update.frame_id,
        cells=cells_to_ros(update.cells),
        cleared=array_to_ros(update.cleared, np.float32),
        frontiers=candidates_to_ros(update.frontiers),
        plan=plan_to_ros(update.plan),
        closures=array_to_ros(update.closures, np.float32),
        posts=array_to_ros(update.posts, np.float32),
    )


def map_update_from_ros(update: msg.MapUpdate) -> MapUpdate:
    return MapUpdate(
        frame_id=update.frame_id,
        cells=cells_from_ros(update.cells),
        cleared=array_from_ros(update.cleared, 3),
        frontiers=candidates_from_ros(update.frontiers),
        plan=plan_from_ros(update.plan),
        closures=array_from_ros(update.closures, 3),
        posts=array_from_ros(update.posts, 3),
    )


def stair_cue_to_ros(cue: StairCue, header: Header) -> msg.StairCue:
    probability = image_to_ros(cue.probability, "32FC1", header)
    return msg.StairCue(header=header, frame_id=cue.frame_id, probability=probability)


def stair_cue_from_ros(cue: msg.StairCue) -> StairCue:
    return StairCue(cue.frame_id, image_from_ros(cue.probability))


def stair_report_to_ros(report: StairReport, header: Header) -> msg.StairReport:
    return msg.StairReport(
        header=header,
        frame_id=report.frame_id,
        entrances=candidates_to_ros(report.entrances),
        verified=candidates_to_ros(report.verified),
        frontier=candidates_to_ros(report.frontier),
        promoted=array_to_ros(report.promoted, np.float32),
        rejected=array_to_ros(report.rejected, np.float32),
        refusal=report.refusal,
    )


def stair_report_from_ros(report: msg.StairReport) -> StairReport:
    return StairReport(
        frame_id=report.frame_id,
        entrances=candidates_from_ros(report.entrances),
        verified=candidates_from_ros(report.verified),
        frontier=candidates_from_ros(report.frontier),
        promoted=array_from_ros(report.promoted, 3),
        rejected=array_from_ros(report.rejected, 3),
        refusal=report.refusal,
    )


def sighting_to_ros(sighting: Sighting) -> msg.Sighting:
    return msg.Sighting(
        position=point_to_ros(sighting.position),
        nearest=point_to_ros(sighting.nearest),
        score=float(sighting.score),
        image_share=float(sighting.image_share),
        mask_fill=float(sighting.mask_fill),
        at_border=bool(sighting.at_border),
        similarity=float(sighting.similarity),
        belief=float(sighting.belief),
    )


def sighting_from_ros(sighting: msg.Sighting) -> Sighting:
    return Sighting(
        position=point_from_ros(sighting.position),
        nearest=point_from_ros(sighting.nearest),
        score=sighting.score,
        image_share=sighting.image_share,
        mask_fill=sighting.mask_fill,
        at_border=sighting.at_border,
        similarity=sighting.similarity,
        belief=sighting.belief,
    )


def memory_report_to_ros(report: MemoryReport, header: Header) -> msg.MemoryReport:
    return msg.MemoryReport(
        header=header,
        frame_id=report.frame_id,
        sightings=[sighting_to_ros(sighting) for sighting in report.sightings],
        pois=candidates_to_ros(report.pois),
        things=[msg.Thing(name=t.name, position=point_to_ros(t.position)) for t in report.things],
    )


def memory_report_from_ros(report: msg.MemoryReport) -> MemoryReport:
    sightings = tuple(sighting_from_ros(sighting) for sighting in report.sightings)
    things = tuple(Thing(thing.name, point_from_ros(thing.position)) for thing in report.things)
    return MemoryReport(report.frame_id, sightings, candidates_from_ros(report.pois), things)
