import numpy as np
import torch


def random_tensor(shape, dtype=torch.float32):
    size = int(np.prod(shape)) * dtype.itemsize
    return torch.randint(2 if dtype == torch.bool else 256, (size,), dtype=torch.uint8).view(dtype).reshape(shape)


def bits(tensor):
    return tensor.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().tobytes()


def assert_alike(found, expected):
    assert type(found) is torch.Tensor
    assert (found.shape, found.dtype, found.device) == (expected.shape, expected.dtype, expected.device)
    assert found.stride() == expected.stride()
    same_bits = bits(found) == bits(expected)
    assert same_bits
