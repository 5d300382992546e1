"""A PyTorch loop that spends most of its time on uploads, to try `ferry trace` and `ferry boost` on."""

import time

import torch

torch.manual_seed(1)
batches = [torch.randn(1024, 16384) for _ in range(8)]
model = torch.nn.Linear(16384, 256, device="cuda")
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

start = time.perf_counter()
for batch in batches * 50:
    optimizer.zero_grad()
    loss = model(batch.to("cuda")).square().mean()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.9f} after {time.perf_counter() - start:.2f} s")
