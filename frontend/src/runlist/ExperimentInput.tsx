import { AutoComplete } from "antd";
import { useProject } from "@/app/session";
import type { ControlProps } from "@/ui/FormField";
import { useExperiments } from "./queries";

interface ExperimentInputProps extends ControlProps {
  value: string;
  onChange: (name: string) => void;
  autoFocus?: boolean;
}

/** Takes the name of one of the project's experiments, or a new one. */
export function ExperimentInput({ value, onChange, ...control }: ExperimentInputProps) {
  const experiments = useExperiments(useProject().name).data ?? [];
  const wanted = value.trim().toLowerCase();
  const offered = experiments.filter(({ name, archived }) => !archived && name.toLowerCase().includes(wanted));
  return (
    <AutoComplete
      allowClear
      {...control}
      value={value}
      onChange={(name: string | undefined) => onChange(name ?? "")}
      options={offered.map(({ name }) => ({ value: name }))}
    />
  );
}
