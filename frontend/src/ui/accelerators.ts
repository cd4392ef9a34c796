/** A cluster may know others, so any name can be typed. */
export const ACCELERATORS = [
  { value: "nvidia.com/gpu", label: "NVIDIA GPU" },
  { value: "amd.com/gpu", label: "AMD GPU" },
  ...["910", "910B3", "910B4", "910C", "310P"].map((chip) => ({
    value: `huawei.com/Ascend${chip}`,
    label: `Ascend ${chip} NPU`,
  })),
];
