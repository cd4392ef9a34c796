import { DeleteOutlined, KeyOutlined } from "@ant-design/icons";
import { Button, type TableColumnsType } from "antd";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { useNeedsRole } from "@/ui/role";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import styles from "./features.module.css";
import { type Entity, useDeleteEntity, useEntities } from "./queries";
import { useText } from "./text";

export function Entities({ add }: { add: ReactNode }) {
  const [t, common, project, needsRole] = [useText(), useCommonText(), useProject().name, useNeedsRole()];
  const [doomed, setDoomed] = useState<string>();
  const removal = useDeleteEntity(doomed ?? "");
  const spare = () => setDoomed(undefined);
  const columns: TableColumnsType<Entity> = [
    {
      key: "name",
      title: common("name"),
      render: (_, { name, description }) => (
        <>
          <strong className="truncate">{name}</strong>
          <div className={`truncate ${list.detail}`}>{description}</div>
        </>
      ),
    },
    {
      key: "keys",
      title: t("entity.keys"),
      render: (_, { keys }) => keys.map(({ name, type }) => `${name} (${t(`types.${type}`)})`).join(", "),
    },
    {
      key: "views",
      title: t("views"),
      render: (_, { views }) => (
        <div className={styles.links}>
          {views.map((view) => (
            <Link key={view} to={paths.featureView(project, view)}>
              {view}
            </Link>
          ))}
        </div>
      ),
    },
    {
      key: "delete",
      title: <span className="offscreen">{common("delete")}</span>,
      width: 64,
      render: (_, { name }) => (
        <Button
          type="text"
          aria-label={t("deleteTitle", { name })}
          icon={<DeleteOutlined aria-hidden />}
          onClick={() => setDoomed(name)}
          {...needsRole}
        />
      ),
    },
  ];
  return (
    <>
      <Loaded query={useEntities()}>
        {(entities) =>
          entities.length ? (
            <ListTable rowKey="name" columns={columns} dataSource={entities} />
          ) : (
            <Empty icon={<KeyOutlined />} title={t("entity.empty")} description={t("entity.help")}>
              {add}
            </Empty>
          )
        }
      </Loaded>
      {doomed && (
        <DeleteDialog
          title={t("deleteTitle", { name: doomed })}
          help={t("entity.deleteHelp")}
          removal={removal}
          onClose={spare}
          onDeleted={spare}
        />
      )}
    </>
  );
}
