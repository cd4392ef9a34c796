import { MoreOutlined, TableOutlined } from "@ant-design/icons";
import { Button, Dropdown, Tabs, Tag } from "antd";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { useAddress } from "@/ui/address";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { useReportError } from "@/ui/errors";
import { Page } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Console } from "./Console";
import { KINDS } from "./drafts";
import { type Source, type TableSummary, useCheck, useDelete, useSource } from "./queries";
import { SourceDialog, Verdict } from "./SourceDialog";
import styles from "./sources.module.css";
import { TableDetails } from "./TableDetails";
import { TableList } from "./TableList";
import { useText } from "./text";
import { useConsole } from "./useConsole";

export function SourcePage() {
  const source = useSource(useParams().source ?? "");
  return <Loaded query={source}>{(found) => <Shown key={found.id} source={found} />}</Loaded>;
}

function Shown({ source }: { source: Source }) {
  const [t, project, needsRole, report] = [useText(), useProject().name, useNeedsRole(), useReportError()];
  const [check, session, mayQuery] = [useCheck(source.name), useConsole(source), useCan("developer")];
  const [address, change] = useAddress();
  const [table, tab] = [address.get("table"), mayQuery && address.get("tab") === "sql" ? "sql" : "columns"];

  function showRows(chosen: TableSummary) {
    session.runBelow(`SELECT * FROM ${chosen.name_in_sql} LIMIT 100`);
    change({ tab: "sql" }, { push: true });
  }

  const details = table ? (
    <TableDetails key={table} source={source} reference={table} onShowRows={showRows} />
  ) : (
    <Empty icon={<TableOutlined />} title={t("table.choose")} description={t("table.chooseHelp")} />
  );
  const items = [
    { key: "columns", label: t("table.tab"), children: details, destroyOnHidden: true },
    { key: "sql", label: t("sql.tab"), disabled: !mayQuery, children: <Console source={source} session={session} /> },
  ];
  return (
    <Page
      title={source.name}
      trail={[{ label: useAppText()("sources"), to: paths.sources(project) }]}
      badge={<Tag>{KINDS[source.kind]}</Tag>}
      description={
        <>
          <span className="mono">{source.place}</span>
          {source.description && ` · ${source.description}`}
        </>
      }
      actions={
        <>
          <Button loading={check.isPending} onClick={() => check.mutate(undefined, { onError: report })} {...needsRole}>
            {t("test")}
          </Button>
          <Changes source={source} onChanged={check.reset} />
        </>
      }
    >
      {check.data && <Verdict {...check.data} onClose={check.reset} />}
      <div className={styles.workbench}>
        <TableList source={source} chosen={table} />
        <Tabs
          className={`panel ${styles.tabs}`}
          activeKey={tab}
          items={items}
          onChange={(key) => change({ tab: key === "sql" ? key : null }, { push: true })}
        />
      </div>
    </Page>
  );
}

function Changes({ source, onChanged }: { source: Source; onChanged: () => void }) {
  const [t, common, project, navigate] = [useText(), useCommonText(), useProject().name, useNavigate()];
  const [needsRole, removal] = [useNeedsRole(), useDelete(source.name)];
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const items = [{ key: "delete", label: common("delete"), danger: true, onClick: () => setDialog("delete") }];
  function saved() {
    onChanged();
    close();
  }
  return (
    <>
      <Button onClick={() => setDialog("edit")} {...needsRole}>
        {common("edit")}
      </Button>
      <Dropdown autoFocus trigger={["click"]} placement="bottomRight" menu={{ items }} disabled={needsRole.disabled}>
        <Button aria-label={common("more")} icon={<MoreOutlined aria-hidden />} {...needsRole} />
      </Dropdown>
      {dialog === "edit" && <SourceDialog source={source} onClose={close} onSaved={saved} />}
      {dialog === "delete" && (
        <DeleteDialog
          title={t("delete.title", { name: source.name })}
          help={t("delete.help")}
          removal={removal}
          onClose={close}
          onDeleted={() => void navigate(paths.sources(project), { replace: true })}
        />
      )}
    </>
  );
}
