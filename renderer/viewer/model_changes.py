"""The user's changes to a scene's model. They are made anew, by the model's own calls, after each reload."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import renderer as gx
from renderer.viewer.messages import Messages
from renderer.viewer.stepping import stepped, stepped_override

if TYPE_CHECKING:  # a viewer that shows no model does not load the model code
    from renderer.game.model.shown_model import ShownModel

Change = Callable[["gx.Model"], "gx.Model"]


def shown_model(scene: gx.Scene) -> "ShownModel | None":
    """The scene's draws, if they are those of `Model.scene`."""
    return cast("ShownModel", scene.draws) if hasattr(scene.draws, "scene_of") else None


class ModelChanges:
    """`choices` are the menu's geosets and looks, in the order in which they were chosen."""

    def __init__(self) -> None:
        self.choices: dict[str, Change] = {}
        self._blends: dict[str | None, gx.M2Blend] = {}  # by a material's name; None is for all the others

    def choose(self, subject: str, change: Change) -> None:
        """It takes the place of an earlier change to the same subject."""
        self.choices.pop(subject, None)
        self.choices[subject] = change

    def step_blend(
        self, own: "ShownModel", now: "ShownModel", name: str | None, client: gx.Client, step: int
    ) -> None:
        """For the part whose material has this name, or for all. `own` is the model without the changes."""
        modes = [each for each in gx.M2Blend if each.row.blend in client.blends]
        if name is not None:
            self._blends[name] = stepped(modes, now.blends()[name], step)
        else:
            blend = stepped_override(modes, own.blends().values(), self._blends.get(None), step)
            self._blends = {} if blend is None else {None: blend}

    def applied(self, scene: gx.Scene, messages: Messages) -> gx.Scene:
        """The scene with its model changed. A choice that the model does not offer is told of and dropped."""
        if not (shown := shown_model(scene)) or not (self.choices or self._blends):
            return scene
        model = shown.model
        for subject, change in list(self.choices.items()):
            del self.choices[subject]
            with messages.guarded():
                model, self.choices[subject] = change(model), change
        other = shown.scene_of(shown.with_blends(model, self._blends))
        return replace(
            scene,
            draws=other.draws,
            clips=other.clips,
            duration=other.duration,
            bounds=other.bounds,
            files=(*scene.files, *other.files),
        )
