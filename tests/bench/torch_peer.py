"""Times PyTorch in strict float32, eagerly and under a CUDA graph."""

import statistics
import timeit
from collections.abc import Callable

import torch
from torch_models import Model

N_WARM_UP_STEPS = 3

Step = Callable[[], object]


class TorchPeer:
    def __init__(self, device: str, n_steps: int) -> None:
        self.device, self.n_steps = device, n_steps
        self.is_on_card = device != "cpu"
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        torch.set_grad_enabled(False)

    def time(self, step: Step) -> float:
        """The median milliseconds until the card has finished."""

        def finished_step() -> None:
            step()
            if self.is_on_card:
                torch.cuda.synchronize()

        times = timeit.repeat(finished_step, number=1, repeat=N_WARM_UP_STEPS + self.n_steps)
        return 1000 * statistics.median(times[N_WARM_UP_STEPS:])

    def record(self, step: Step) -> Step | None:
        """The same step as a CUDA graph; None without a card."""
        if not self.is_on_card:
            return None

        # PyTorch asks for a warm-up on another stream than the default one.
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(N_WARM_UP_STEPS):
                step()
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step()
        return graph.replay

    def make_step(self, model: Model) -> tuple[Step, torch.Tensor]:
        """A step from pinned memory to pinned memory, as those of Placeviz are, and the tensor that it fills."""
        source = model.torch_example
        result = model.run(source.to(self.device)).cpu()
        if self.is_on_card:
            source, result = source.pin_memory(), result.pin_memory()

        def step() -> None:
            result.copy_(model.run(source.to(self.device, non_blocking=True)), non_blocking=True)

        return step, result

    def make_kernel_step(self, name: str, dims: list[int]) -> Step:
        x = torch.rand(dims, device=self.device)
        gain = torch.ones(dims[-1], device=self.device)
        steps: dict[str, Step] = {
            "Softmax": lambda: x.softmax(-1),
            "Layer norm": lambda: torch.nn.functional.layer_norm(x, dims[-1:], gain, gain),
            "Sum": x.sum,
            "Bias": lambda: x + gain,
            "Transpose": lambda: x.t().contiguous(),
        }
        return steps[name]
