import { Form } from "antd";
import { ArgumentField } from "@/templates/ArgumentField";
import { problemWith } from "@/templates/values";
import { fieldError } from "@/ui/errors";
import styles from "./forms.module.css";
import type { Parameter } from "./queries";

/** By name. One that is absent takes its default. */
export type Typed = ReadonlyMap<string, string | undefined>;

export function parameterProblem(parameter: Parameter, typed: Typed) {
  return problemWith(parameter, typed.get(parameter.name));
}

/** An earlier run's value takes the default's place, if this version still allows it. */
export function startingFrom(parameter: Parameter, earlier: string | undefined): Parameter {
  const isAbsent = earlier === undefined || (earlier === "" && parameter.default == null);
  return isAbsent || problemWith(parameter, earlier) ? parameter : { ...parameter, default: earlier };
}

interface ParameterFieldsProps {
  /** Each control's id is this, a dash and the parameter's index. */
  id: string;
  parameters: Parameter[];
  typed: Typed;
  onChange: (typed: Typed) => void;
  /** Until the form was sent once, a field that nobody has touched is not marked as missing. */
  tried: boolean;
  refusal: unknown;
}

export function ParameterFields({ id, parameters, typed, onChange, tried, refusal }: ParameterFieldsProps) {
  function field(parameter: Parameter, index: number) {
    const { name, label, help, required } = parameter;
    const own = tried || typed.has(name) ? parameterProblem(parameter, typed) : undefined;
    const problem = own ?? fieldError(refusal, "parameters", name);
    return (
      <Form.Item
        key={name}
        label={label || name}
        htmlFor={`${id}-${index}`}
        required={required && parameter.default == null}
        help={problem}
        extra={help || undefined}
        validateStatus={problem ? "error" : undefined}
      >
        <ArgumentField
          id={`${id}-${index}`}
          argument={parameter}
          value={typed.get(name)}
          invalid={Boolean(problem)}
          onChange={(value) => onChange(new Map(typed).set(name, value))}
        />
      </Form.Item>
    );
  }

  // Those without a group come first, where no heading can be taken for theirs.
  return [...new Set(["", ...parameters.map(({ group }) => group ?? "")])].map((group) => (
    <div key={group}>
      {group && <h3 className={styles.group}>{group}</h3>}
      {parameters.map((parameter, index) => (parameter.group ?? "") === group && field(parameter, index))}
    </div>
  ));
}
