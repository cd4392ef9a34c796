import type { Measured } from "@/results/numbers";
import type { Tensor, VersionSummary } from "./queries";
import { useText } from "./text";

const FRAMEWORKS = {
  onnx: "ONNX",
  torchscript: "TorchScript",
  "torch-export": "PyTorch export",
  tensorflow: "TensorFlow",
  "scikit-learn": "scikit-learn",
  xgboost: "XGBoost",
  transformers: "Transformers",
};

export function useFrameworkName(): (framework: VersionSummary["framework"]) => string {
  const t = useText();
  return (framework) => (framework === "other" ? t("otherFramework") : FRAMEWORKS[framework]);
}

export function measured(value: number): Measured {
  return { value, text: String(value) };
}

export function tensorText({ datatype, shape }: Tensor): string {
  return shape ? `${datatype} [${shape.join(", ")}]` : datatype;
}
