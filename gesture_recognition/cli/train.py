"""Teach a model your recorded gestures, or train a whole network by a recipe."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import SettingsError, SourceError
from .options import print_json

if TYPE_CHECKING:
    from ..training.datasets.base import ClipSet
    from ..training.trainer import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a folder from `gesture record`, or a public data set")
    parser.add_argument("--output", type=Path, required=True, help="the new model folder")
    teaching = parser.add_argument_group("teaching, which takes seconds")
    teaching.add_argument("--base", default="default", help="the model to add to")
    teaching.add_argument("--replace", action="store_true", help="recognise only what was recorded")
    whole = parser.add_argument_group("training a whole network, which needs PyTorch; run again to resume")
    whole.add_argument("--recipe", help="a shipped recipe's name, or a YAML file")
    whole.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as schedule.epochs=5")
    whole.add_argument("--seed", type=int, default=0)
    people = whole.add_mutually_exclusive_group()
    people.add_argument("--validate", action="store_true", help="leave out a fifth of the people, and score them")
    people.add_argument("--hold-out", nargs="+", default=[], metavar="PERSON", help="leave out these (or fold a or b)")
    people.add_argument("--leave-one-out", action="store_true", help="one model for each person left out")


def _teach(arguments: argparse.Namespace) -> None:
    from ..models.model import load_model
    from ..training.datasets.recorded import read_takes
    from ..training.teaching import teach

    base, takes = load_model(arguments.base), read_takes(arguments.data)
    lesson = teach(base, takes, arguments.output, replace_vocabulary=arguments.replace)
    for label, count in lesson.takes.items():
        print(f"Learnt '{label}' from {count} takes.")
    print("\n".join(lesson.warnings) or "None is confused with another, or with the idle motion.")


def _leave_one_out(run: "Run", data: "ClipSet") -> None:
    from ..evaluation.clips import score_clips, summarise_folds
    from ..models.model import load_model
    from ..training.trainer import train_on_clips

    clips, folds = data.train(), []
    for number, person in enumerate(sorted({clip.person for clip in clips})):
        fold = replace(run, output=run.output / f"fold_{number:02}", held_out=(person,))
        if not fold.output.exists():
            train_on_clips(fold, data, clips)
        folds.append(score_clips(load_model(str(fold.output)), [c for c in clips if c.person == person]))
    print_json(summarise_folds(folds))


def _train_network(arguments: argparse.Namespace) -> None:
    from ..training.datasets.base import validation_people
    from ..training.datasets.catalogue import open_clip_set
    from ..training.recipe import load_recipe

    try:
        from ..training.trainer import Run, train_on_clips, train_on_streams
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"Training a network needs {error.name}. In the checkout, run: pip install '.[train]'"
        ) from error
    recipe = load_recipe(arguments.recipe or "gvar-fusion-14", arguments.set)
    run = Run(recipe, arguments.output, arguments.seed, tuple(arguments.hold_out))
    if recipe.streams:
        if arguments.validate or arguments.leave_one_out:
            raise SettingsError("This recipe has two folds of people. Use --hold-out a or --hold-out b.")
        train_on_streams(run, recipe.streams, arguments.data)
    elif not (data := open_clip_set(arguments.data, recipe.classes, recipe.preprocessing)):
        raise SourceError(
            f"{arguments.data} is no data set. Name a folder from `gesture record`, or the top "
            "folder of SHREC'17, DHG-14/28 or a ChaLearn batch."
        )
    elif arguments.leave_one_out:
        _leave_one_out(run, data)
    else:
        clips = data.train()
        held_out = tuple(sorted(validation_people(clips, 0.2))) if arguments.validate else run.held_out
        train_on_clips(replace(run, held_out=held_out), data, clips)


def run(arguments: argparse.Namespace) -> None:
    from ..training.datasets.recorded import take_files

    if arguments.recipe is None and take_files(arguments.data):
        _teach(arguments)
    else:
        _train_network(arguments)
    print(f"Wrote {arguments.output}.")
