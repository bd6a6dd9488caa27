core_sources += files(
  'layer.c',
  'network.c',
  'optimizer.c',
  'trainer.c',
)
