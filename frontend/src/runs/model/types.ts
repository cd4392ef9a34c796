import type { Schemas } from "@/api/client";

export type RunSummary = Schemas["RunSummary"];
export type RunView = Schemas["RunView"];
export type RunUpdate = Schemas["RunUpdate"];
export type RunNode = Schemas["NodeSummary"];
export type NodeView = Schemas["NodeView"];
export type Pod = Schemas["PodView"];
export type RunEvent = Schemas["EventView"];
export type Values = Schemas["ValuesView"];
export type Parameter = Schemas["ParameterView"];
export type Outline = Schemas["Outline"];
export type Gang = NonNullable<RunNode["gang"]>;
