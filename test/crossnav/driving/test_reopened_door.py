from crossnav.actions import Outcome


def test_a_robot_backs_off_until_it_sees_that_a_door_has_opened(
    new_site, enclose, new_drive, tmp_path
):
    def start(position, yaw=0.0, shut=False):
        site = new_site()
        site.floor(-3, -2, 3, 2)
        enclose(site, -3, -2, 3, 2)
        site.box("wall.0", (-0.05, -2, 0), (0.05, -0.5, 2.5))
        site.box("wall.0", (-0.05, 0.5, 0), (0.05, 2, 2.5))
        site.box("sofa.0", (2.2, -1.9, 0), (2.9, -0.6, 0.8))
        if shut:
            site.box("door.0", (-0.02, -0.5, 0), (0.02, 0.5, 2.5))
        drive = new_drive(site, "spot", position, yaw)
        if path.exists():
            drive.navigator.load_map(path)
        return drive

    path = tmp_path / "rooms.map"
    drive = start((-1.5, 0, 0))
    assert drive.find("sofa", 60).outcome is Outcome.SUCCESS
    drive.navigator.save_map(path)

    drive = start((-1.5, 0, 0), shut=True)
    drive.navigator.go_to((1.2, 0, 0))
    assert Outcome.UNREACHABLE in [drive.step().outcome for _ in range(30)]
    drive.navigator.save_map(path)

    drive = start((-1.2, -1.2, 0), yaw=3.1)
    assert drive.find("sofa", 60).outcome is Outcome.SUCCESS
    assert drive.robot.collisions == 0
