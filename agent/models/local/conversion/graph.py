"""Writing an ONNX graph one operation at a time, with its weights streamed to a file beside it."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper, save
from scipy.linalg import hadamard

from agent.models.local.conversion.checkpoint import Floats

GRAPH_FILE = "model.onnx"
CONTRIB = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""

_WEIGHT_FILE = "weights.bin"
_PAGE = 65536
_ROTATION_WIDTH = 64
_ZERO = 128

Operand = str | NDArray[Any] | np.generic
"""The name of a value in the graph, or a constant."""


class Graph:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []

    def input(self, name: str, dtype: type[np.generic], shape: Sequence[int | str]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        return self.ops(1, kind, *operands, **attributes)[0]

    def ops(self, results: int, kind: str, *operands: Operand, **attributes: Any) -> list[str]:
        """Add an operation that has several results."""
        inputs = [
            value if isinstance(value, str) else self._constant(np.asarray(value)) for value in operands
        ]
        outputs = [f"{kind}_{len(self._nodes)}_{index}" for index in range(results)]
        self._nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, np.array(shape, np.int64))

    def int8_linear(self, value: str, weight: Floats) -> str:
        """`value @ weight.T` for a value of shape (1, tokens, width), multiplied as 8-bit integers.

        One scale for each token and each weight row keeps to the fastest kernel, but a few huge channels
        would use up the whole range. Rotating both sides spreads those out and leaves the product the same.
        """
        width = weight.shape[1]
        block = math.gcd(width, _ROTATION_WIDTH)
        rotation = (hadamard(block) / math.sqrt(block)).astype(np.float32)
        weight = (weight.reshape(-1, block) @ rotation).reshape(weight.shape)
        value = self.reshape(self.op("MatMul", self.reshape(value, -1, block), rotation), 1, -1, width)

        tiny = np.float32(1e-12)
        weight_steps = np.maximum(np.abs(weight).max(axis=1), tiny) / np.float32(127)
        weight_bytes = np.rint(weight / weight_steps[:, None]).astype(np.int8).T
        peaks = self.op("Add", self.op("ReduceMax", self.op("Abs", value), np.array([-1])), tiny)
        step, zero = np.float32(1 / 127), np.uint8(_ZERO)
        value_bytes = self.op("QuantizeLinear", self.op("Div", value, peaks), step, zero)
        operands = (value_bytes, weight_bytes, step, weight_steps, zero, np.int8(0))
        return self.op("Mul", self.op("MatMulIntegerToFloat", *operands, domain=CONTRIB), peaks)

    def save(self, outputs: Mapping[str, str]) -> None:
        """`outputs` maps each public name to the value that it gives."""
        public = {value: name for name, value in outputs.items()}
        for node in self._nodes:
            node.output[:] = [public.get(value, value) for value in node.output]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "model", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(CONTRIB, 1)]
        save(helper.make_model(graph, opset_imports=opsets, ir_version=11), self._folder / GRAPH_FILE)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        tensor = numpy_helper.from_array(array, name)
        if array.nbytes >= _PAGE:
            with (self._folder / _WEIGHT_FILE).open("ab") as file:
                file.write(bytes(-file.tell() % _PAGE))  # Aligned, so that it can be mapped into memory.
                place = {
                    "location": _WEIGHT_FILE,
                    "offset": file.tell(),
                    "length": file.write(tensor.raw_data),
                }
            tensor = TensorProto(
                name=name, data_type=tensor.data_type, dims=tensor.dims, data_location=TensorProto.EXTERNAL
            )
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name
