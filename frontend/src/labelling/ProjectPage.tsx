import { ClockCircleOutlined, MoreOutlined, TableOutlined, TagsOutlined, UserOutlined } from "@ant-design/icons";
import { Button, Dropdown } from "antd";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import type { Schemas } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import type { Operation } from "@/operations/queries";
import { useAddress } from "@/ui/address";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { FactList } from "@/ui/Facts";
import { Page } from "@/ui/Page";
import { ProblemList } from "@/ui/ProblemList";
import { useNeedsRole } from "@/ui/role";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { ExportDialog } from "./ExportDialog";
import { ImportDialog } from "./ImportDialog";
import { InstructionsDialog } from "./Instructions";
import { Items } from "./Items";
import { DatasetLink } from "./marks";
import { Listing, Operations } from "./Operations";
import { PrelabelDialog } from "./PrelabelDialog";
import { ProgressPanels } from "./ProgressPanels";
import { type Labelling, useDelete, useLabelling } from "./queries";
import { useText } from "./text";

type DialogName = "prelabel" | "import" | "export" | "instructions" | "delete";

export function ProjectPage() {
  return (
    <Loaded query={useLabelling(useParams().labelling ?? "")}>
      {(labelling) => <Shown key={labelling.name} labelling={labelling} />}
    </Loaded>
  );
}

function Shown({ labelling }: { labelling: Labelling }) {
  const [t, common, project, navigate] = [useText(), useCommonText(), useProject().name, useNavigate()];
  const { name, task, medium, text_column: column, ready } = labelling;
  const [needsRole, removal, [, change]] = [useNeedsRole(), useDelete(name), useAddress()];
  const [dialog, setDialog] = useState<DialogName>();
  const [lastImport, setLastImport] = useState<Schemas["LabelImportInput"]>();
  const onClose = () => setDialog(undefined);
  function onStarted({ id }: Operation, request?: typeof lastImport) {
    setLastImport(request);
    change({ operation: id });
    onClose();
  }

  const usable = { disabled: !ready, ...needsRole };
  const opens = (key: DialogName) => () => setDialog(key);
  const more = [
    { key: "instructions", label: t("instructions.edit"), onClick: opens("instructions") },
    { key: "delete", label: common("delete"), danger: true, onClick: opens("delete") },
  ];
  const actions = (
    <>
      {(["prelabel", "import", "export"] as const).map((key) => (
        <Button key={key} onClick={opens(key)} {...usable}>
          {t(`${key}.verb`)}
        </Button>
      ))}
      <Button onClick={() => void navigate(paths.workbench(project, name, { mode: "review" }))} {...usable}>
        {t("review")}
      </Button>
      <Button type="primary" onClick={() => void navigate(paths.workbench(project, name))} {...usable}>
        {t("start")}
      </Button>
      <Dropdown
        autoFocus
        trigger={["click"]}
        placement="bottomRight"
        menu={{ items: more }}
        disabled={needsRole.disabled}
      >
        <Button aria-label={common("more")} icon={<MoreOutlined aria-hidden />} {...needsRole} />
      </Dropdown>
    </>
  );
  const dataset = (
    <>
      <DatasetLink reference={labelling.dataset} /> {column && `· ${column}`}
    </>
  );
  const facts = [
    [TagsOutlined, t("task"), t(`kind.${task === "classes" ? medium : task}`)],
    [TableOutlined, t("dataset"), dataset],
    [UserOutlined, t("creator"), labelling.creator],
    [ClockCircleOutlined, t("created"), <Time at={labelling.created_at} />],
  ] as const;

  return (
    <Page
      title={name}
      trail={[{ label: useAppText()("labelling"), to: paths.labelling(project) }]}
      description={<FactList facts={facts} connected />}
      actions={actions}
    >
      {ready ? (
        <Operations labelling={labelling} lastImport={lastImport} onStarted={onStarted} />
      ) : (
        <Listing labelling={labelling} />
      )}
      <ProblemList problems={labelling.left_out.map((message) => ({ message, severity: "warning" }))} />
      <ProgressPanels labelling={labelling} />
      {ready && <Items labelling={labelling} />}
      {dialog === "prelabel" && <PrelabelDialog {...{ labelling, onStarted, onClose }} />}
      {dialog === "import" && <ImportDialog {...{ labelling, onStarted, onClose }} />}
      {dialog === "export" && <ExportDialog {...{ labelling, onStarted, onClose }} />}
      {dialog === "instructions" && <InstructionsDialog {...{ labelling, onClose }} />}
      {dialog === "delete" && (
        <DeleteDialog
          title={t("delete.title", { name })}
          help={t("delete.help")}
          removal={removal}
          onClose={onClose}
          onDeleted={() => void navigate(paths.labelling(project), { replace: true })}
        />
      )}
    </Page>
  );
}
