"""What a question reads in the same way from a discrete network and from equations."""

from causaltourney.model.network import Network
from causaltourney.model.variables import Variable
from causaltourney.problems.levers import Doses, usual_doses
from causaltourney.worlds.linear import LinearWorld
from causaltourney.worlds.structural import StructuralWorld

Model = Network | StructuralWorld


def all_variables(model: Model) -> tuple[Variable, ...]:
    """The variables, hidden ones included."""
    return model.variables if isinstance(model, Network) else (*model.variables, *model.hidden)


def recorded_variables(model: Model) -> tuple[Variable, ...]:
    """The variables that data records."""
    return model.observed if isinstance(model, Network) else model.variables


def doses_of(model: Model) -> Doses | None:
    """The usual doses of each variable, in one linear world. Other worlds have none."""
    if not isinstance(model, LinearWorld) or model.size > 1:
        return None

    def doses(name: str) -> list[float]:
        alone = model.distribution.among([model.names.index(name)])
        return list(dict.fromkeys(usual_doses(alone.mean.item(), alone.deviations.item())))

    return doses
