"""The data engine on Ray. Each worker loads the models once, and needs the meshes under the same path."""

import os
from collections.abc import Callable, Iterator, Sequence

from find3d_ros.errors import Find3DError, InvalidRequest, ModelError
from find3d_ros.training.labelling.engine import Engine, Outcome
from find3d_ros.training.labelling.sources import Source

LOCAL = "local"


def on_ray(
    sources: Sequence[Source], make_engine: Callable[[], Engine], address: str, workers: int, gpus: float
) -> Iterator[Outcome]:
    """Outcomes as they come. `address` is a cluster's, or `local` for one that lasts as long as the call."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address == LOCAL:  # Ray runs any code that it is sent. This keeps it on loopback, on Linux too.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray
    from ray.util import ActorPool

    with ray.init(address, include_dashboard=False if address == LOCAL else None):
        present = {"CPU": 0, "GPU": 0} | ray.cluster_resources()
        if address == LOCAL and (workers > present["CPU"] or workers * gpus > present["GPU"]):
            raise InvalidRequest(
                f"{workers} workers with a core and {gpus:g} GPUs each do not fit on this machine's "
                f"{present['CPU']:g} cores and {present['GPU']:g} GPUs."
            )
        worker = ray.remote(num_cpus=1, num_gpus=gpus, max_restarts=-1, max_task_retries=1)(_Worker)
        pool = ActorPool([worker.remote(make_engine) for _ in range(workers)])
        try:
            yield from pool.map_unordered(lambda actor, source: actor.label.remote(source), list(sources))
        except Find3DError as error:  # Ray has wrapped it in the worker's traceback.
            raise getattr(error, "cause", error) from None
        except ray.exceptions.RayActorError as error:
            raise ModelError(f"A Ray worker died. Run the command again to resume. {error}") from error


class _Worker:
    def __init__(self, make_engine: Callable[[], Engine]) -> None:
        self._engine = make_engine()

    def label(self, source: Source) -> Outcome:
        return self._engine.label(source)
