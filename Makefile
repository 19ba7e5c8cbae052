# Each target sets up .venv first, when it is missing or out of date.
PYTHON ?= $(or $(shell command -v python$(file < .python-version)),python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check -c requirements-pins.txt

# Shut out a sourced ROS installation, whose libraries must not mix with the wheels'.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH PYTHONPATH RMW_IMPLEMENTATION
unexport ROS_DISTRO ROS_PYTHON_VERSION ROS_VERSION LD_LIBRARY_PATH _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test lint setup

demo: setup
	$(BIN)/crossnav demo

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed

$(BIN)/python:
	$(PYTHON) -m venv .venv

# The install is editable, so Python code, config/ and launch/ need no rebuild.
.venv/installed: pyproject.toml setup.py package.xml CMakeLists.txt \
		$(wildcard requirements*.txt cmake/*.* msg/* srv/* action/*) | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@
