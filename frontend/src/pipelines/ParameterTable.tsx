import { ControlOutlined } from "@ant-design/icons";
import { Table, type TableColumnsType } from "antd";
import { useFieldText } from "@/templates/fieldText";
import { rangeOf } from "@/templates/values";
import { Section } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { useFieldName } from "./fieldNames";
import styles from "./pages.module.css";
import type { Parameter, Version } from "./queries";
import { useText } from "./text";

const exact = (text: string) => <code className={styles.exact}>{text || '""'}</code>;

export function ParameterTable({ version }: { version: Version }) {
  const t = useText();
  const fields = useFieldText();
  const fieldName = useFieldName();
  const variables = version.graph?.environment ?? [];
  if (!version.parameters.length && !variables.length) {
    return <Empty icon={<ControlOutlined />} title={t("parameters.none")} description={t("parameters.noneHelp")} />;
  }
  const columns: TableColumnsType<Parameter> = [
    {
      key: "name",
      title: fieldName("name"),
      render: (_, { name, label }) => (
        <div className={styles.stack}>
          <span className={styles.name}>{label || name}</span>
          {label && <small className="mono">{name}</small>}
        </div>
      ),
    },
    {
      key: "type",
      title: fieldName("type"),
      width: 110,
      render: (_, { type }) => fields(`types.${type ?? "text"}`),
    },
    {
      key: "default",
      title: fieldName("default"),
      render: (_, { default: usual, required }) =>
        usual == null ? <span className="quiet">{required ? t("parameters.required") : "–"}</span> : exact(usual),
    },
    {
      key: "allowed",
      title: t("parameters.allowed"),
      render: (_, parameter) => parameter.choices?.join(", ") || rangeOf(parameter) || <span className="quiet">–</span>,
    },
    { key: "help", title: fieldName("help"), render: (_, { help }) => <span className="quiet">{help || "–"}</span> },
  ];
  const plain = { rowKey: "name", size: "medium", tableLayout: "fixed", pagination: false } as const;
  return (
    <div className={`${styles.padded} ${styles.table}`}>
      {version.parameters.length > 0 && (
        <div className="panel">
          <Table {...plain} columns={columns} dataSource={version.parameters} />
        </div>
      )}
      {variables.length > 0 && (
        <Section title={t("parameters.environment")}>
          <Table
            {...plain}
            showHeader={false}
            dataSource={variables}
            columns={[
              { key: "name", width: 280, render: (_, { name }) => exact(name) },
              { key: "value", render: (_, { value }) => exact(value) },
            ]}
          />
        </Section>
      )}
    </div>
  );
}
