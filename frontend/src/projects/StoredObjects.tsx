import { DeleteOutlined, FileTextOutlined, PlusOutlined } from "@ant-design/icons";
import { Alert, Button, Drawer, Table, Tag, Tooltip } from "antd";
import { useState } from "react";
import { useCan, useMe, useProject } from "@/app/session";
import { CodeEditor } from "@/ui/CodeEditor";
import { Confirm } from "@/ui/Confirm";
import { useReportError } from "@/ui/errors";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { ObjectsDialog } from "./ObjectsDialog";
import styles from "./projects.module.css";
import { useDeleteObject, useObject, useObjects, type StoredObject } from "./queries";
import { useText } from "./text";

const isShared = ({ kind }: StoredObject) => kind === "ClusterWorkflowTemplate";

export function StoredObjects() {
  const t = useText();
  const common = useCommonText();
  const { name: project } = useProject();
  const { is_admin } = useMe();
  const mayChange = useCan("developer");
  const objects = useObjects(project);
  const remove = useDeleteObject(project);
  const onError = useReportError();
  const [adding, setAdding] = useState(false);
  const [shown, setShown] = useState<StoredObject>();

  const add = (
    <Tooltip title={!mayChange && common("needsDeveloper")}>
      <Button type="primary" icon={<PlusOutlined aria-hidden />} disabled={!mayChange} onClick={() => setAdding(true)}>
        {t("objects.add")}
      </Button>
    </Tooltip>
  );

  function name(object: StoredObject) {
    return (
      <div className={styles.row}>
        <button className={`${styles.open} truncate`} title={object.name} onClick={() => setShown(object)}>
          {object.name}
        </button>
        {isShared(object) && <Tag>{t("objects.everywhere")}</Tag>}
      </div>
    );
  }

  function removal(object: StoredObject) {
    const { kind, name } = object;
    const obstacle = !mayChange ? common("needsDeveloper") : isShared(object) && !is_admin && t("objects.needsAdmin");
    return (
      <Confirm
        title={t("objects.confirm", { kind, name })}
        description={t("objects.confirmHelp")}
        disabled={!!obstacle}
        okText={common("delete")}
        onConfirm={() => remove.mutate(object, { onError })}
      >
        <Tooltip title={obstacle}>
          <Button
            type="text"
            icon={<DeleteOutlined aria-hidden />}
            aria-label={t("objects.deleteOne", { name })}
            disabled={!!obstacle}
          />
        </Tooltip>
      </Confirm>
    );
  }

  function list(all: StoredObject[]) {
    if (!all.length) {
      return (
        <div className="panel">
          <Empty icon={<FileTextOutlined />} title={t("objects.none")} description={t("objects.help")}>
            {add}
          </Empty>
        </div>
      );
    }
    return (
      <>
        <div className={styles.adding} style={{ alignItems: "center" }}>
          <span className="quiet">{t("objects.help")}</span>
          {add}
        </div>
        <Table<StoredObject>
          className="panel"
          size="middle"
          tableLayout="fixed"
          rowKey={({ kind, name }) => `${kind}/${name}`}
          dataSource={all}
          pagination={{ pageSize: 50, hideOnSinglePage: true, showSizeChanger: false }}
          columns={[
            { title: common("name"), render: (_, object) => name(object) },
            { title: t("objects.kind"), width: 220, dataIndex: "kind" },
            { title: t("objects.updated"), width: 140, render: (_, object) => <Time at={object.updated_at} /> },
            { width: 56, render: (_, object) => removal(object) },
          ]}
        />
      </>
    );
  }

  return (
    <div className={styles.column}>
      <Loaded query={objects}>{list}</Loaded>
      {adding && <ObjectsDialog onClose={() => setAdding(false)} />}
      <Drawer
        open={!!shown}
        size="large"
        title={shown && `${shown.kind} · ${shown.name}`}
        onClose={() => setShown(undefined)}
      >
        {shown && <Document object={shown} />}
      </Drawer>
    </div>
  );
}

function Document({ object }: { object: StoredObject }) {
  const t = useText();
  return (
    <Loaded query={useObject(useProject().name, object)}>
      {({ document }) => (
        <div className={styles.column}>
          {object.kind === "Secret" && <Alert showIcon type="info" title={t("objects.hidden")} />}
          <CodeEditor label={object.name} language="json" value={JSON.stringify(document, null, 2)} maxHeight={720} />
        </div>
      )}
    </Loaded>
  );
}
