#!/usr/bin/env python3
"""Write the ONNX models of bench_onnx.py into a folder. Needs torch, torchvision, onnxscript and huggingface_hub.

MiniLM is downloaded. The others are exported from PyTorch with seeded weights, and take any batch.
"""

import shutil
import sys
from pathlib import Path

import torch
import torchvision
from huggingface_hub import hf_hub_download

IMAGE = (3, 224, 224)


def export(name: str, folder: Path) -> None:
    torch.manual_seed(0)
    model = getattr(torchvision.models, name)()

    # Untrained batch norms would let the activations die out, and any result would then be right.
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
    with torch.no_grad():
        model(torch.randn(4, *IMAGE))

    torch.onnx.export(
        model.eval(),
        (torch.randn(2, *IMAGE),),
        folder / f"{name}.onnx",
        input_names=["image"],
        output_names=["scores"],
        dynamic_shapes=({0: torch.export.Dim("batch")},),
        verbose=False,
    )


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for source, name in [("model", "minilm"), ("model_quantized", "minilm_quantised")]:
        shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{source}.onnx"), folder / f"{name}.onnx")
    for name in ["resnet50", "mobilenet_v2"]:
        export(name, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
