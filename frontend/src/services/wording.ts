import type { Revision, ServiceSummary } from "./queries";

/** Those that serve a model. */
export const SERVER_NAMES = {
  cubeyard: "Cubeyard",
  triton: "Triton",
  "tensorflow-serving": "TensorFlow Serving",
  torchserve: "TorchServe",
  vllm: "vLLM",
};

/** Such as "#3 churn@7". */
export function revisionName({ number, model }: { number: number; model?: string | null }): string {
  return model ? `#${number} ${model}` : `#${number}`;
}

/** Its model, or else its image or command. */
export function subjectOf({ spec }: Revision): string {
  return spec.model ?? spec.image ?? spec.command.join(" ");
}

/** Without a public address, the server gives only a path. */
export function addressOf({ address }: ServiceSummary): string {
  return new URL(address, location.origin).href;
}
