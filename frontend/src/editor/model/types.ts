import type { Schemas } from "@/api/client";
import type { TemplateSpec } from "@/templates/spec";

export type { Point } from "@/graph/layout";
export type Argument = Schemas["Argument"];
export type TemplateRef = Schemas["TemplateRef"];
export type Problem = Schemas["GraphProblem"];
export type Version = Schemas["PipelineVersionView"];
export type Value = Schemas["TextValue" | "ParameterValue" | "OutputValue" | "ItemValue" | "FileValue"];

// The API lets a sender leave fields out. In the editor they are all there.
export type Task = Required<Schemas["GraphTask"]>;
export type Graph = Required<Omit<Schemas["PipelineGraph"], "tasks">> & { tasks: Task[] };
export type Spec = TemplateSpec & Required<Pick<TemplateSpec, "arguments" | "inputs" | "outputs">>;
export type SpecOf = (template: TemplateRef) => Spec | undefined;
