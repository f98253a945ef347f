"""Train a linear model as an EmbeddingBag, with two DataLoader workers."""

import torch
from torch.utils.data import DataLoader

from featline.torch import SparseDataset


def main() -> None:
    dataset = SparseDataset("samples/flowers.svm", rows=2, shuffle=True)
    loader = DataLoader(dataset, batch_size=None, num_workers=2, persistent_workers=True)
    bag = torch.nn.EmbeddingBag(dataset.width, 1, mode="sum")
    torch.nn.init.zeros_(bag.weight)
    optimizer = torch.optim.SGD(bag.parameters(), lr=0.005)
    for epoch in range(30):
        dataset.set_epoch(epoch)
        losses = []
        for batch in loader:
            predictions = bag(batch.indices, batch.offsets, batch.values).squeeze(1)
            loss = torch.nn.functional.mse_loss(predictions, batch.y)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    print(f"loss: {sum(losses) / len(losses):.1f}")


if __name__ == "__main__":
    main()
