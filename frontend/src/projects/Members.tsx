import { DeleteOutlined, UserAddOutlined } from "@ant-design/icons";
import { App, AutoComplete, Button, Form, Select, Table, Tag, Tooltip, type SelectProps } from "antd";
import { useState } from "react";
import { useCan, useMe, useProject } from "@/app/session";
import { Confirm } from "@/ui/Confirm";
import { useErrorMessage, useReportError } from "@/ui/errors";
import { Initial } from "@/ui/Initial";
import { Loaded } from "@/ui/states";
import { Time } from "@/ui/time";
import styles from "./projects.module.css";
import { isLastOwner, useCandidates, useMembers, useRemoveMember, useSetMember } from "./queries";
import type { Member, Role } from "./queries";
import { useText } from "./text";

const ROLES = ["viewer", "developer", "owner"] as const;

export function Members() {
  const t = useText();
  const isOwner = useCan("owner");
  const members = useMembers(useProject().name);
  return (
    <div className={styles.column}>
      <Loaded query={members}>
        {(all) => (
          <>
            {isOwner ? <AddMember members={all} /> : <span className="quiet">{t("needsOwner")}</span>}
            <MemberTable members={all} />
          </>
        )}
      </Loaded>
    </div>
  );
}

function Person({ username, full_name }: Pick<Member, "username" | "full_name">) {
  return (
    <div className={styles.row}>
      <Initial name={username} round />
      <div className={styles.lines}>
        <strong className="truncate" title={username}>
          {username}
        </strong>
        <small className="truncate">{full_name}</small>
      </div>
    </div>
  );
}

function RoleSelect(props: SelectProps<Role>) {
  const t = useText();
  return (
    <Select<Role>
      {...props}
      style={{ width: 132 }}
      popupMatchSelectWidth={false}
      options={ROLES.map((role) => ({ value: role, label: t(`role.${role}`) }))}
      optionRender={({ label, value }) => (
        <div className={styles.lines}>
          {label}
          <small>{t(`may.${value as Role}`)}</small>
        </div>
      )}
    />
  );
}

function AddMember({ members }: { members: Member[] }) {
  const t = useText();
  const { name: project } = useProject();
  const explain = useErrorMessage();
  const [typed, setTyped] = useState("");
  const [role, setRole] = useState<Role>("developer");
  const username = typed.trim();
  const candidates = useCandidates(project, username).data;
  const add = useSetMember(project);
  const isMember = !add.isPending && members.some((member) => member.username === username);
  const error = add.error ? explain(add.error) : undefined;

  return (
    <Form onFinish={() => !isMember && username && add.mutate({ username, role }, { onSuccess: () => setTyped("") })}>
      <div className={styles.adding}>
        <Form.Item
          style={{ margin: 0 }}
          validateStatus={error && "error"}
          help={error ?? (isMember ? t("members.already", { name: username }) : undefined)}
        >
          <AutoComplete
            aria-label={t("members.user")}
            placeholder={t("members.find")}
            maxLength={128}
            value={typed}
            onChange={(text: string) => {
              setTyped(text);
              add.reset();
            }}
            options={candidates?.map((user) => ({ value: user.username, label: <Person {...user} /> }))}
            notFoundContent={candidates && !isMember && !error ? t("members.nobody") : null}
          />
        </Form.Item>
        <RoleSelect aria-label={t("role.label")} value={role} onChange={setRole} />
        <Button
          type="primary"
          htmlType="submit"
          icon={<UserAddOutlined aria-hidden />}
          disabled={!username || isMember}
          loading={add.isPending}
        >
          {t("members.add")}
        </Button>
      </div>
    </Form>
  );
}

function MemberTable({ members }: { members: Member[] }) {
  const t = useText();
  const { modal } = App.useApp();
  const me = useMe();
  const { name: project } = useProject();
  const isOwner = useCan("owner");
  const set = useSetMember(project);
  const remove = useRemoveMember(project);
  const onError = useReportError();

  function changeRole(username: string, role: Role) {
    const apply = () => set.mutate({ username, role }, { onError });
    if (username !== me.username || me.is_admin) apply();
    else modal.confirm({ title: t("members.demote"), content: t("members.demoteHelp"), onOk: apply });
  }

  function user(member: Member) {
    return (
      <div className={styles.row}>
        <Person {...member} />
        {member.username === me.username && <Tag>{t("members.you")}</Tag>}
        {!member.active && <Tag color="warning">{t("members.inactive")}</Tag>}
      </div>
    );
  }

  function role(member: Member) {
    if (!isOwner) return <Tooltip title={t(`may.${member.role}`)}>{t(`role.${member.role}`)}</Tooltip>;
    const needed = isLastOwner(member, members);
    return (
      <Tooltip title={needed && t("members.lastOwner")}>
        <span>
          <RoleSelect
            aria-label={t("members.roleOf", { name: member.username })}
            value={member.role}
            disabled={needed}
            loading={set.isPending && set.variables.username === member.username}
            onChange={(chosen) => changeRole(member.username, chosen)}
          />
        </span>
      </Tooltip>
    );
  }

  function removal(member: Member) {
    const name = member.username;
    if (!isOwner || name === me.username) return null;
    return (
      <Confirm
        title={t("members.confirm", { name })}
        okText={t("members.remove")}
        onConfirm={() => remove.mutate(name, { onError })}
      >
        <Button
          type="text"
          icon={<DeleteOutlined aria-hidden />}
          aria-label={t("members.removeOne", { name })}
          disabled={isLastOwner(member, members)}
        />
      </Confirm>
    );
  }

  return (
    <Table<Member>
      className="panel"
      size="middle"
      tableLayout="fixed"
      rowKey="username"
      dataSource={members}
      pagination={{ pageSize: 50, hideOnSinglePage: true, showSizeChanger: false }}
      columns={[
        { title: t("members.user"), render: (_, member) => user(member) },
        { title: t("role.label"), width: 170, render: (_, member) => role(member) },
        { title: t("members.joined"), width: 140, render: (_, member) => <Time at={member.created_at} /> },
        { width: 56, render: (_, member) => removal(member) },
      ]}
    />
  );
}
