channels: [conda-forge]
dependencies:
  - python=3.13
  - pip
  - pytorch-cpu=2.14.1
  - pip:
      - accelerate
      - peft==0.22.0
      - transformers==5.27.1
