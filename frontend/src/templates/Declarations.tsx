import type { ReactNode } from "react";
import { choiceLabel } from "./localizing";
import type { Argument, TemplateSpec } from "./spec";
import styles from "./templates.module.css";
import { useFieldText } from "./fieldText";
import { useText } from "./text";
import { rangeOf } from "./values";

interface RowProps {
  field: { name: string; label?: string; help?: string };
  kind: string;
  facts: (ReactNode | false)[];
}

function Row({ field, kind, facts }: RowProps) {
  return (
    <li>
      <div>
        <strong>{field.label}</strong>
        {field.label !== field.name && <code className="quiet">{field.name}</code>}
      </div>
      <div>
        <div className={styles.facts}>
          <span className={styles.badge}>{kind}</span>
          {facts.map((fact, at) => fact && <span key={at}>{fact}</span>)}
        </div>
        {field.help && <div className={styles.help}>{field.help}</div>}
      </div>
    </li>
  );
}

/** These three take a localized spec. */
export function ArgumentRows({ spec }: { spec: TemplateSpec }) {
  const t = useText();
  const fields = useFieldText();
  const shownDefault = (argument: Argument) => {
    const [first = "", ...rest] = choiceLabel(argument, argument.default ?? "").split("\n");
    return first.slice(0, 60) + (rest.length || first.length > 60 ? " …" : "") || '""';
  };
  return spec.arguments?.map((argument) => (
    <Row
      key={argument.name}
      field={argument}
      kind={argument.integer ? t("wholeNumber") : fields(`types.${argument.type ?? "text"}`)}
      facts={[
        argument.required && t("required"),
        rangeOf(argument),
        argument.default != null && (
          <>
            {t("default")} <code>{shownDefault(argument)}</code>
          </>
        ),
      ]}
    />
  ));
}

export function InputRows({ spec }: { spec: TemplateSpec }) {
  const t = useText();
  return spec.inputs?.map((input) => (
    <Row key={input.name} field={input} kind={t("inputFile")} facts={[!input.optional && t("required")]} />
  ));
}

export function OutputRows({ spec }: { spec: TemplateSpec }) {
  const t = useText();
  return spec.outputs?.map((output) => (
    <Row
      key={output.name}
      field={output}
      kind={t(output.kind === "value" ? "outputValue" : "outputFile")}
      facts={[output.path && <code>{output.path}</code>]}
    />
  ));
}
