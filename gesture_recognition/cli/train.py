"""Teach a model your recorded gestures, or train a whole network by a recipe."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import SettingsError, SourceError
from .options import print_json, refuse

if TYPE_CHECKING:
    from ..datasets.base import ClipSet
    from ..training.trainer import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a folder from `gesture record`, or a public data set")
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--output", type=Path, help="the new model folder")
    target.add_argument("--update", metavar="MODEL", help="add the takes to this model folder of yours instead")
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
    from ..datasets.recorded import read_takes
    from ..models.model import load_model
    from ..teaching.lesson import teach, update

    refuse(arguments, "--set --seed --validate --hold-out --leave-one-out", "when teaching, only with --recipe")
    takes = read_takes(arguments.data)
    if arguments.update:
        refuse(arguments, "--base --replace", "with --update")
        lesson = update(arguments.update, takes)
    else:
        lesson = teach(load_model(arguments.base), takes, arguments.output, replace_vocabulary=arguments.replace)
    print(*lesson.lines, *(lesson.warnings or ["None is confused with another, or with the idle motion."]), sep="\n")


def _leave_one_out(run: "Run", data: "ClipSet") -> None:
    from ..evaluation.clips import score_clips, summarise_folds
    from ..models.folder import read_model
    from ..models.model import load_model
    from ..training.trainer import train_on_clips

    clips = data.train()
    folds = []
    for number, person in enumerate(sorted({clip.person for clip in clips})):
        fold = replace(run, output=run.output / f"fold_{number:02}", held_out=(person,))
        if not fold.output.exists():
            train_on_clips(fold, data, clips)
        elif read_model(str(fold.output)).description.training != fold.provenance([data.credit]):
            raise SettingsError(f"{fold.output} has another recipe, seed or data set. Choose another --output.")
        folds.append(score_clips(load_model(str(fold.output)), [c for c in clips if c.person == person]))
    print_json(summarise_folds(folds))


def _train_network(arguments: argparse.Namespace) -> None:
    from ..datasets.base import validation_people
    from ..datasets.catalogue import open_clip_set
    from ..models.folder import read_model
    from ..training.recipe import load_recipe

    refuse(arguments, "--update", "on a whole network, only when teaching")
    recipe = load_recipe(arguments.recipe or "gvar-fusion-14", arguments.set)
    refuse(arguments, "--replace" if recipe.is_an_addition else "--base --replace", "with this recipe")
    on_everything = recipe.streams or recipe.is_an_addition
    data = None if on_everything else open_clip_set(arguments.data, recipe.classes, recipe.preprocessing)
    if not (on_everything or data):
        raise SourceError(
            f"{arguments.data} holds no takes and is no data set. Name a folder from `gesture record`, or the top "
            "folder of SHREC'17, DHG-14/28 or a ChaLearn batch."
        )
    try:
        from ..training.trainer import Run, train_embedder, train_on_clips, train_on_poses, train_on_streams
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"Training a network needs {error.name}. In the checkout, run: pip install '.[train]'"
        ) from error
    run = Run(recipe, arguments.output, arguments.seed, tuple(arguments.hold_out))
    if on_everything and (arguments.validate or arguments.leave_one_out):
        raise SettingsError("This recipe has two folds of people. Use --hold-out a or --hold-out b.")
    if recipe.network == "poses":
        train_on_poses(run, read_model(arguments.base), arguments.data)
    elif recipe.network == "embedder":
        train_embedder(run, read_model(arguments.base), arguments.data)
    elif recipe.streams:
        train_on_streams(run, recipe.streams, arguments.data)
    elif data and arguments.leave_one_out:
        _leave_one_out(run, data)
    elif data:
        clips = data.train()
        held_out = tuple(sorted(validation_people(clips, 0.2))) if arguments.validate else run.held_out
        train_on_clips(replace(run, held_out=held_out), data, clips)


def run(arguments: argparse.Namespace) -> None:
    from ..datasets.recorded import take_files

    if not arguments.data.is_dir():
        raise SourceError(f"{arguments.data} is no folder. Check the path.")
    if arguments.recipe is None and take_files(arguments.data):
        _teach(arguments)
    else:
        _train_network(arguments)
    print(f"Wrote {arguments.output or arguments.update}.")
