"""The `habitat_bridge` node: a simulator in the place of a camera driver and a robot's base."""

import os
from functools import partial
from typing import Any

from lifelong_crossnav.action import FindObjects
from lifelong_crossnav.srv import Reset
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.action import ActionClient

from crossnav.actions import Action, Outcome
from crossnav.errors import CrossNavError
from crossnav.messages import Command, Decision, Mode
from crossnav.sensing.frame import Observation
from crossnav.settings import load_settings
from crossnav_bridge.episode_run import EpisodeRun
from crossnav_bridge.episodes import Episode
from crossnav_bridge.evaluation import Evaluation
from crossnav_bridge.job import Job
from crossnav_bridge.protocol import load_protocol
from crossnav_bridge.recorder import Recorder
from crossnav_bridge.scene_loader import SceneLoader
from crossnav_ros import topics
from crossnav_ros.camera_publisher import CameraPublisher
from crossnav_ros.conversions.basics import stamp_from_ros, stamp_to_ros
from crossnav_ros.conversions.planning import command_from_ros, decision_from_ros
from crossnav_ros.conversions.reports import map_update_from_ros
from crossnav_ros.domains import announce_bridge
from crossnav_ros.graph_node import GraphNode, run_node
from crossnav_ros.parameters import take_parameters
from crossnav_ros.topics import Topic

STEP = 10**8  # simulated nanoseconds from one frame to the next
EPISODE_OPTIONS = {"out", "limit", "record", "goals", "cross_floor_ids"}


class Lockstep:
    """Shows the graph one frame, and waits for its answers."""

    def __init__(self, node: GraphNode, answers: list[Topic], *, labels: bool) -> None:
        self._node, self._answers = node, answers
        # Made before any service client. DDS announces a process's ends in order, so a node that
        # has answered a call has found these, and misses no first message.
        self._camera = CameraPublisher(node, labels=labels)
        self._now = 0
        self._latest: dict[str, Any] = {}
        for topic in answers:
            node.subscribe(topic, partial(self._latest.__setitem__, topic.name))

    def reset(self, nodes: tuple[str, ...]) -> None:
        """Also waits until those nodes are ready."""
        request = Reset.Request(stamp=stamp_to_ros(self._now + STEP))
        for name in nodes:
            self._node.call(topics.reset_service(name), request)

    def step(self, observation: Observation) -> list[Any]:
        self._now += STEP
        self._camera.publish(observation, stamp_to_ros(self._now))
        self._node.spin_until(lambda: all(map(self._is_answered, self._answers)))
        return [self._latest[topic.name] for topic in self._answers]

    def _is_answered(self, topic: Topic) -> bool:
        message = self._latest.get(topic.name)
        return message is not None and stamp_from_ros(message.header.stamp) == self._now


class EpisodeDriver:
    """Runs and scores the episodes of a job."""

    def __init__(self, node: GraphNode, job: Job) -> None:
        self._node, self._job = node, job
        self._evaluation = Evaluation(job, graph=True)
        answers = [topics.COMMAND, topics.DECISION, *([topics.MAP_UPDATE] if job.record else [])]
        labels = self._evaluation.settings.perception.source == "truth"
        self._graph = Lockstep(node, answers, labels=labels)
        self._searches = ActionClient(
            node,
            FindObjects,
            topics.FIND_OBJECTS,
            feedback_sub_qos_profile=topics.SEARCH_FEEDBACK.qos,
        )

    def run(self) -> int:
        with self._evaluation.progress as progress:
            progress.status("starting the nodes")
            for episode in self._evaluation.pending:
                self._run_episode(episode)
        return self._evaluation.conclude()

    def _run_episode(self, episode: Episode) -> None:
        run = self._evaluation.begin(episode)
        recorder = Recorder(episode) if self._job.record else None
        self._graph.reset(topics.STAGE_NODES)
        while not run.finished:
            answer = self._send_goal(run.goal)
            verdict = None
            while verdict is None:
                command, decision = self._step(run, recorder)
                if decision.mode is Mode.IDLE and decision.outcome is None:
                    reason = self._node.wait(answer).result.reason
                    raise CrossNavError(f"{episode} was interrupted from outside: {reason}")
                verdict = run.apply(command.action, decision.found, decision.outcome)
                self._evaluation.show(run)
            if verdict is Outcome.SUCCESS:
                self._node.wait(answer)
        result = run.result()
        self._evaluation.finish(result)
        if recorder:
            recorder.save(result, self._job.out)

    def _send_goal(self, goal: str) -> Any:
        """Returns the future of the result, once the first feedback shows the goal in force."""
        self._searches.wait_for_server()
        feedback: list[Any] = []
        request = FindObjects.Goal(goals=[goal])
        handle = self._node.wait(self._searches.send_goal_async(request, feedback.append))
        answer = handle.get_result_async()
        self._node.spin_until(lambda: feedback or answer.done())
        if not feedback:
            raise CrossNavError(f"The goal {goal!r} was refused: {answer.result().result.reason}")
        return answer

    def _step(self, run: EpisodeRun, recorder: Recorder | None) -> tuple[Command, Decision]:
        observation = run.observe()
        answers = self._graph.step(observation)
        command, decision = command_from_ros(answers[0]), decision_from_ros(answers[1])
        if recorder:
            recorder.add(observation, run.goal, map_update_from_ros(answers[2]), decision, command)
        return command, decision


class SceneDriver:
    """Holds a scene open for goals from outside. The world moves only during a search."""

    def __init__(self, node: GraphNode, scene: str, job: Job) -> None:
        self._node, self._scene = node, scene
        protocol = load_protocol(job.protocol)
        source = job.perception or load_settings(job.method, job.config).perception.source
        self._labels = source == "truth"
        self._simulator = SceneLoader(job.scenes, protocol, job.habitat).load(scene, None).simulator
        self._simulator.reset(self._simulator.random_points(1, seed=0)[0], yaw=0.0)
        self._graph = Lockstep(node, [topics.COMMAND], labels=self._labels)
        self._feedback: list[Any] = []
        node.subscribe(topics.SEARCH_FEEDBACK, self._feedback.append)

    def run(self) -> int:
        self._graph.reset(("rgbd_ingest",))  # the others may have a goal already
        for name in topics.STAGE_NODES:
            self._node.client(topics.reset_service(name))
        print(
            f"{self._scene} is open on ROS domain {self._node.context.get_domain_id()}. "
            "Send goals from another terminal: crossnav find sofa bed",
            flush=True,
        )
        frame_id = 0
        while True:
            self._node.spin_until(lambda: self._feedback)
            self._feedback.clear()
            observation = self._simulator.observe(frame_id, labels=self._labels)
            action = command_from_ros(*self._graph.step(observation)).action
            if action not in (Action.STOP, Action.FOUND):
                self._simulator.act(action)
            frame_id += 1


class BridgeNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("habitat_bridge")

    def run(self) -> int:
        options = take_parameters(self)
        for name, value in options.items():
            self.declare_parameter(name, value, ParameterDescriptor(read_only=True))
        scene = options.pop("scene", None)
        if (scene is None) == ("episodes" not in options):
            raise CrossNavError(
                "Give either episodes:=FILE out:=DIR to run episodes, or scene:=house:1 to open a "
                "scene for `crossnav find`."
            )
        self._claims = announce_bridge(self.context.get_domain_id(), takes_goals=bool(scene))
        if scene is None:
            return EpisodeDriver(self, Job.from_arguments(options)).run()
        if unused := sorted(EPISODE_OPTIONS & set(options)):
            raise CrossNavError(f"{unused[0]} goes with episodes, not with scene.")
        job = Job.from_arguments({**options, "episodes": os.curdir, "out": os.curdir})
        return SceneDriver(self, scene, job).run()


def main() -> int:
    return run_node(BridgeNode, interrupted_status=130)
