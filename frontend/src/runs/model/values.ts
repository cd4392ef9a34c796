import { indentJson } from "@/files/json";
import type { RunView } from "./types";

const ONE_LINE = 48;
const STRING = /"(?:[^"\\]|\\.)*"/g;
/** What compilers add to a name of the user's own. */
const DECORATION = /^pipelinechannel--|--artifact$|--[0-9a-f]{10}$/g;

/** By the SDK or from Kubeflow Pipelines 2, whose tasks pass values as JSON, and some of their own beside them. */
export function isCompiledFromCode({ annotations }: RunView): boolean {
  return annotations["cubeyard/values"] === "literal" && "pipelines.kubeflow.org/pipeline_spec" in annotations;
}

export function isInternal(name: string): boolean {
  return name.replace(DECORATION, "").includes("--");
}

/** The same JSON value, without needless escapes, and laid out if it is long. Any other text stays as it is. */
export function readableJson(text: string): string {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  const laidOut = indentJson(text.replace(STRING, (string) => JSON.stringify(JSON.parse(string))));
  const line = laidOut.replace(/(,?)\n */g, (_, comma: string) => comma && ", ");
  return line.length <= ONE_LINE ? line : laidOut;
}
