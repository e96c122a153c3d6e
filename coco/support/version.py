"""coco's version. It stands here and in pyproject.toml, because asking importlib takes 30 ms."""

__version__ = "0.2.0"
