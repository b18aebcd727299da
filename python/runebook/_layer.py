"""What the PyTorch layers share."""

from typing import Any

import torch

from runebook._errors import RowError


class EmbeddingBase(torch.nn.Embedding):
    """A layer whose weights belong to one code. Its `state_dict` holds that code's line.

    Code that initialises a model by the types of its layers skips a type that it does not know.
    Our layers therefore count as embeddings, and have the options that such code may read.
    """

    padding_idx = max_norm = None
    sparse = scale_grad_by_freq = False
    norm_type = 2.0
    line: str

    def get_extra_state(self) -> torch.Tensor:
        """Returns the line as a tensor, since safetensors can save nothing else."""
        # Bytes would overflow in code that sums checkpoints to average them.
        return torch.frombuffer(bytearray(self._saved_line().encode()), dtype=torch.uint8).int()

    def set_extra_state(self, state: torch.Tensor) -> None:
        if not state.is_meta and not _extends(self._saved_line(), line_in(state)):
            raise RuntimeError(
                f"the weights belong to the code {line_in(state)[:400]!r}, "
                f"not to {self._saved_line()[:400]!r}"
            )

    def _saved_line(self) -> str:
        return self.line

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *rest: Any) -> None:
        # PyTorch would look at the line only after it has copied the weights.
        # Weights that come without a line, as those of release 0.2 do, are taken on trust.
        key = prefix + "_extra_state"
        self.set_extra_state(state_dict.setdefault(key, self.get_extra_state()))
        super()._load_from_state_dict(state_dict, prefix, *rest)


def _extends(line: str, earlier: str) -> bool:
    """Tests whether two lines are the same, but for special tokens that were added since."""
    (alphabet, _, code), (old_alphabet, _, old_code) = line.partition("/"), earlier.partition("/")
    more = old_alphabet + ("," if ";" in old_alphabet else ";")
    return code == old_code and (alphabet == old_alphabet or alphabet.startswith(more))


def line_in(state: torch.Tensor) -> str:
    """Averaging or casting a whole `state_dict` turns the line into floats, which is undone."""
    return bytes(state.double().round().byte().flatten().tolist()).decode("latin-1")


def is_eager_on_cpu(tensor: torch.Tensor) -> bool:
    """Tests whether reading a tensor's values waits for no device and breaks no graph."""
    return (
        tensor.is_cpu
        and type(tensor) is torch.Tensor
        and not torch.compiler.is_compiling()
        and not torch.jit.is_tracing()  # type: ignore[attr-defined]
        and not torch._C._are_functorch_transforms_active()
    )


def require(is_fine: torch.Tensor, cause: str) -> None:
    """Off the CPU, an assertion in the device's queue saves waiting for it, as in nn.Embedding."""
    if torch.jit.is_tracing() or torch._C._are_functorch_transforms_active():  # type: ignore[attr-defined]
        return  # These can hold no assertion.
    if not is_eager_on_cpu(is_fine):
        torch._assert_async(is_fine.all(), cause)
    elif not is_fine.all():
        row = int((~is_fine).flatten().nonzero()[0])
        error = RowError(f"row {row}: {cause}")
        error.row = row
        raise error
