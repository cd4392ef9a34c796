import { Button, type TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { useAddress } from "@/ui/address";
import { CodeEditor } from "@/ui/CodeEditor";
import { Confirm } from "@/ui/Confirm";
import { useReportError } from "@/ui/errors";
import { Pager } from "@/ui/Pager";
import { useNeedsRole } from "@/ui/role";
import { Sentence } from "@/ui/Sentence";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { Phase, RevisionMark, Role, Subject } from "../marks";
import { type Revision, type Service, useRevisions, useRollback } from "../queries";
import styles from "../services.module.css";
import { useText } from "../text";

export function Revisions({ service }: { service: Service }) {
  const [t, common] = [useText(), useCommonText()];
  const [address, change] = useAddress();
  const cursor = address.get("cursor") ?? undefined;
  const columns: TableColumnsType<Revision> = [
    { key: "revision", title: t("revision"), width: "27%", render: (_, each) => <Name revision={each} /> },
    {
      key: "state",
      title: t("state"),
      render: (_, { phase, cause, is_live }) => (
        <div className={styles.state}>
          <Phase phase={is_live && service.is_stopped ? "Stopped" : phase} />
          <span className={list.detail} title={cause ?? undefined}>
            <Sentence text={cause ?? ""} />
          </span>
        </div>
      ),
    },
    {
      key: "deployed",
      title: t("deployed"),
      width: 160,
      render: (_, { created_at, creator, run }) => (
        <>
          <Time at={created_at} />
          <div className={`truncate ${list.detail}`}>
            {run ? <Link to={paths.run(service.project, run)}>{t("revisions.byRun")}</Link> : creator}
          </div>
        </>
      ),
    },
    {
      key: "actions",
      title: <span className="offscreen">{common("more")}</span>,
      width: 140,
      align: "right",
      render: (_, each) => each.phase === "Retired" && <Restore service={service} number={each.number} />,
    },
  ];
  const specOf = ({ spec, rollout }: Revision) => (
    <CodeEditor language="json" label={t("revisions.spec")} value={JSON.stringify({ ...spec, rollout }, null, 2)} />
  );
  return (
    <div className={styles.sheet}>
      <div className="panel">
        <Loaded query={useRevisions(service, cursor)}>
          {({ items, next_cursor }) => (
            <>
              <ListTable
                rowKey="number"
                columns={columns}
                dataSource={items}
                expandable={{ expandedRowRender: specOf, columnWidth: 34 }}
              />
              <Pager cursor={cursor} next={next_cursor} onChange={(to) => change({ cursor: to })} />
            </>
          )}
        </Loaded>
      </div>
    </div>
  );
}

function Name({ revision }: { revision: Revision }) {
  const t = useText();
  const { number, role, restores, provider } = revision;
  return (
    <>
      <div className={styles.named}>
        <RevisionMark number={number}>
          <Subject revision={revision} />
        </RevisionMark>
        {revision.is_live && <Role role={role} />}
      </div>
      <div className={`truncate ${list.detail}`}>
        {[restores && t("revisions.restores", { number: restores }), provider].filter(Boolean).join(" · ")}
      </div>
    </>
  );
}

function Restore({ service, number }: { service: Service; number: number }) {
  const t = useText();
  const [onError, rollback] = [useReportError(), useRollback(service)];
  return (
    <Confirm
      title={t("revisions.restoreTitle", { number })}
      description={t("revisions.restoreHelp")}
      okText={t("revisions.restore")}
      okButtonProps={{}}
      placement="topRight"
      onConfirm={() => rollback.mutate({ to: number }, { onError })}
    >
      <Button size="small" loading={rollback.isPending} {...useNeedsRole()}>
        {t("revisions.restore")}
      </Button>
    </Confirm>
  );
}
