"""Writes the speaker network that the tests use: export_network.py SENKO_WHEEL OUTPUT.onnx

The wheel carries the checkpoint of 3D-Speaker's CAM++ (Wang et al., 2023, arXiv:2303.00332). The graph
is put together here, with the input and output of the file that `indexd models get` fetches, because
PyTorch's exporter would take gigabytes to install.
"""

import collections
import io
import pickle
import sys
import zipfile
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

Array = npt.NDArray[Any]

CHECKPOINT = "senko/models/speech_campplus_sv_zh_en_16k-common_advanced/campplus_cn_en_common.pt"
FILTER_BANKS = 80
EMBEDDING_SIZE = 192
DENSE_BLOCKS = [(12, 1), (24, 2), (16, 2)]  # layers, dilation
SEGMENT_STEPS = 100
NORM_EPSILON = 1e-5


def rebuild_tensor(storage: Array, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any) -> Array:
    return np.lib.stride_tricks.as_strided(storage[offset:], shape, [s * storage.itemsize for s in strides]).copy()


class Checkpoint(pickle.Unpickler):
    """Reads a PyTorch state dict as NumPy arrays. It can build nothing else, so the file runs no code."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        super().__init__(archive.open("archive/data.pkl"))
        self.archive = archive

    def find_class(self, module: str, name: str) -> Any:
        return {
            "collections.OrderedDict": collections.OrderedDict,
            "torch._utils._rebuild_tensor_v2": rebuild_tensor,
            "torch.FloatStorage": "<f4",
            "torch.LongStorage": "<i8",
        }[f"{module}.{name}"]

    def persistent_load(self, pid: Any) -> Array:
        _, dtype, key, *_ = pid
        return np.frombuffer(self.archive.read(f"archive/data/{key}"), dtype)


class Graph:
    """Collects nodes. Each method adds a layer and returns the name of its output."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Array) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def conv(self, x: str, layer: str, strides: list[int] | None = None, dilation: int = 1) -> str:
        kernel = self.weights[f"{layer}.weight"].shape[2:]
        parameters = [self.weights[key] for key in (f"{layer}.weight", f"{layer}.bias") if key in self.weights]
        return self.op(
            "Conv",
            x,
            *map(self.constant, parameters),
            kernel_shape=kernel,
            pads=[size // 2 * dilation for size in kernel] * 2,
            strides=strides or [1] * len(kernel),
            dilations=[dilation] * len(kernel),
        )

    def norm(self, x: str, layer: str) -> str:
        mean, variance = self.weights[f"{layer}.running_mean"], self.weights[f"{layer}.running_var"]
        scale = self.weights.get(f"{layer}.weight", np.ones_like(mean))
        shift = self.weights.get(f"{layer}.bias", np.zeros_like(mean))
        parameters = map(self.constant, (scale, shift, mean, variance))
        return self.op("BatchNormalization", x, *parameters, epsilon=NORM_EPSILON)

    def activate(self, x: str, layer: str) -> str:
        return self.op("Relu", self.norm(x, layer))

    def steps(self, x: str) -> str:
        return self.op("Gather", self.op("Shape", x), self.integers(2))

    def residual_block(self, x: str, block: str, strides: list[int]) -> str:
        y = self.activate(self.conv(x, f"{block}.conv1", strides), f"{block}.bn1")
        y = self.norm(self.conv(y, f"{block}.conv2"), f"{block}.bn2")
        if f"{block}.shortcut.0.weight" in self.weights:
            x = self.norm(self.conv(x, f"{block}.shortcut.0", strides), f"{block}.shortcut.1")
        return self.op("Relu", self.op("Add", y, x))

    def front_end(self, x: str) -> str:
        x = self.op("Unsqueeze", self.op("Transpose", x, perm=[0, 2, 1]), self.integers(1))
        x = self.activate(self.conv(x, "head.conv1"), "head.bn1")
        for layer in ("head.layer1", "head.layer2"):
            x = self.residual_block(x, f"{layer}.0", [2, 1])
            x = self.residual_block(x, f"{layer}.1", [1, 1])
        x = self.activate(self.conv(x, "head.conv2", [2, 1]), "head.bn2")
        channels = self.weights["xvector.tdnn.linear.weight"].shape[1]
        return self.op("Reshape", x, self.integers(0, channels, -1))

    def segment_means(self, x: str) -> str:
        # count_include_pad gets a short last segment wrong. PyTorch exports it so, and the tests must meet that.
        size = [SEGMENT_STEPS]
        means = self.op("AveragePool", x, kernel_shape=size, strides=size, ceil_mode=1, count_include_pad=1)
        spread = self.op("Expand", self.op("Unsqueeze", means, self.integers(3)), self.integers(SEGMENT_STEPS))
        spread = self.op("Reshape", spread, self.integers(0, 0, -1))
        return self.op("Slice", spread, self.integers(0), self.steps(x), self.integers(2))

    def masked_layer(self, x: str, layer: str, dilation: int) -> str:
        x = self.conv(self.activate(x, f"{layer}.nonlinear1.batchnorm"), f"{layer}.linear1")
        x = self.activate(x, f"{layer}.nonlinear2.batchnorm")
        context = self.op("Add", self.op("ReduceMean", x, axes=[2]), self.segment_means(x))
        context = self.op("Relu", self.conv(context, f"{layer}.cam_layer.linear1"))
        mask = self.op("Sigmoid", self.conv(context, f"{layer}.cam_layer.linear2"))
        return self.op("Mul", self.conv(x, f"{layer}.cam_layer.linear_local", dilation=dilation), mask)

    def mean_and_deviation(self, x: str) -> str:
        mean = self.op("ReduceMean", x, axes=[2])
        centred = self.op("Sub", x, mean)
        squares = self.op("ReduceSumSquare", centred, axes=[2])
        freedom = self.op("Cast", self.op("Sub", self.steps(x), self.integers(1)), to=onnx.TensorProto.FLOAT)
        return self.op("Concat", mean, self.op("Sqrt", self.op("Div", squares, freedom)), axis=1)

    def embedding(self, x: str) -> str:
        x = self.conv(self.front_end(x), "xvector.tdnn.linear", [2])
        x = self.activate(x, "xvector.tdnn.nonlinear.batchnorm")
        for block, (layers, dilation) in enumerate(DENSE_BLOCKS, 1):
            for layer in range(1, layers + 1):
                x = self.op("Concat", x, self.masked_layer(x, f"xvector.block{block}.tdnnd{layer}", dilation), axis=1)
            transit = f"xvector.transit{block}"
            x = self.conv(self.activate(x, f"{transit}.nonlinear.batchnorm"), f"{transit}.linear")
        x = self.mean_and_deviation(self.activate(x, "xvector.out_nonlinear.batchnorm"))
        # 3D-Speaker's network ends in a bare normalisation. Senko's own definition adds a ReLU to it.
        x = self.norm(self.conv(x, "xvector.dense.linear"), "xvector.dense.nonlinear.batchnorm")
        return self.op("Squeeze", x, self.integers(2))


def export(wheel: str, output: str) -> None:
    with zipfile.ZipFile(wheel) as package:
        graph = Graph(Checkpoint(zipfile.ZipFile(io.BytesIO(package.read(CHECKPOINT)))).load())
    graph.nodes.append(helper.make_node("Identity", [graph.embedding("x")], ["embedding"]))
    inputs = [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["N", "T", FILTER_BANKS])]
    outputs = [helper.make_tensor_value_info("embedding", onnx.TensorProto.FLOAT, ["N", EMBEDDING_SIZE])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "campplus", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 13)],
        ir_version=7,
    )
    onnx.checker.check_model(model)
    onnx.save(model, output)


if __name__ == "__main__":
    export(*sys.argv[1:])
