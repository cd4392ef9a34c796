import { AutoComplete } from "antd";
import { useProject } from "@/app/session";
import { useExperiments } from "./queries";

/** Takes the name of one of the project's experiments, or a new one. */
export function ExperimentInput({
  id,
  value,
  onChange,
}: {
  id?: string;
  value: string;
  onChange: (name: string) => void;
}) {
  const experiments = useExperiments(useProject().name).data ?? [];
  const wanted = value.trim().toLowerCase();
  const offered = experiments.filter(({ name, archived }) => !archived && name.toLowerCase().includes(wanted));
  return (
    <AutoComplete
      allowClear
      id={id}
      value={value}
      onChange={(name: string | undefined) => onChange(name ?? "")}
      options={offered.map(({ name }) => ({ value: name }))}
    />
  );
}
