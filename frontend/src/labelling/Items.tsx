import { SearchOutlined, SoundOutlined } from "@ant-design/icons";
import { Button, Checkbox, Select, type TableColumnsType } from "antd";
import { Link } from "react-router";
import { apiUrl } from "@/api/client";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { useAddress } from "@/ui/address";
import { Section, Toolbar } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { Empty, Loaded } from "@/ui/states";
import { Time } from "@/ui/time";
import styles from "./labelling.module.css";
import { ItemState, LabelName, ModelMark, splitReference } from "./marks";
import { type Item, type ItemFilter, type Labelling, STATES, useItems, useProgress } from "./queries";
import { useText } from "./text";

const NO_FILTER = { state: null, label: null, labeller: null, prelabelled: null };
const MOST_LABELS_SHOWN = 4;

export function Items({ labelling }: { labelling: Labelling }) {
  const [t, [address, change]] = [useText(), useAddress()];
  const filter: ItemFilter = {
    state: STATES.find((state) => state === address.get("state")),
    label: labelling.labels.find(({ id }) => String(id) === address.get("label"))?.id,
    labeller: address.get("labeller") ?? undefined,
    prelabelled: address.has("prelabelled") || undefined,
    cursor: address.get("cursor") ?? undefined,
  };
  const items = useItems(labelling.name, filter);
  const people = useProgress(labelling.name).data?.people ?? [];
  const choice = (name: "state" | "label" | "labeller", options: { value: string; label: string }[]) => (
    <Select
      allowClear
      showSearch={{ optionFilterProp: "label" }}
      className={list.choice}
      aria-label={t(`items.${name}`)}
      placeholder={t(`items.${name}`)}
      value={filter[name]?.toString()}
      options={options}
      onChange={(value) => change({ [name]: value })}
    />
  );
  const filters = (
    <Toolbar>
      <Checkbox
        checked={filter.prelabelled}
        onChange={({ target }) => change({ prelabelled: target.checked ? "1" : null })}
      >
        {t("items.prelabelled")}
      </Checkbox>
      {choice(
        "state",
        STATES.map((value) => ({ value, label: t(`state.${value}`) })),
      )}
      {choice(
        "label",
        labelling.labels.map(({ id, name }) => ({ value: String(id), label: name })),
      )}
      {choice(
        "labeller",
        people.map(({ username }) => ({ value: username, label: username })),
      )}
    </Toolbar>
  );
  return (
    <Section title={t("items.title")} actions={filters}>
      <Loaded query={items}>
        {(page) => (
          <>
            {page.items.length ? (
              <ItemTable labelling={labelling} items={page.items} />
            ) : (
              <Empty icon={<SearchOutlined />} title={t("items.noMatch")}>
                <Button onClick={() => change(NO_FILTER)}>{t("items.showAll")}</Button>
              </Empty>
            )}
            <Pager cursor={filter.cursor} next={page.next_cursor} onChange={(cursor) => change({ cursor })} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function ItemTable({ labelling, items }: { labelling: Labelling; items: Item[] }) {
  const t = useText();
  const columns: TableColumnsType<Item> = [
    { key: "number", title: "#", width: 80, className: "numeric quiet", dataIndex: "number" },
    { key: "item", title: t("items.item"), render: (_, item) => <ItemLink {...{ labelling, item }} /> },
    { key: "labels", title: t("labels"), width: "26%", render: (_, item) => <ItemLabels {...{ labelling, item }} /> },
    { key: "state", title: t("items.state"), width: 120, render: (_, { state }) => <ItemState state={state} /> },
    {
      key: "people",
      title: t("items.labeller"),
      width: 170,
      render: (_, { labeller, reviewer, claimed_by: holder }) => (
        <>
          <div className="truncate">{labeller}</div>
          <div className={`truncate ${list.detail}`}>
            {holder ? t("items.heldBy", { name: holder }) : reviewer && t("items.reviewedBy", { name: reviewer })}
          </div>
        </>
      ),
    },
    {
      key: "changed",
      title: t("items.changed"),
      width: 130,
      render: (_, { touched_at }) => touched_at && <Time at={touched_at} />,
    },
  ];
  return <ListTable rowKey="number" columns={columns} dataSource={items} />;
}

function ItemLink({ labelling: { name, medium, dataset: reference }, item }: { labelling: Labelling; item: Item }) {
  const [project, [dataset, version]] = [useProject().name, splitReference(reference)];
  const mode = item.state === "labelled" || item.state === "accepted" ? "review" : undefined;
  const route = "/api/v1/projects/{project}/datasets/{dataset}/versions/{version}/thumbnail";
  return (
    <div className={styles.item}>
      {medium === "image" && (
        <img src={apiUrl(route, { project, dataset, version }, { path: item.path })} alt="" loading="lazy" />
      )}
      {medium === "audio" && <SoundOutlined aria-hidden className="quiet" />}
      <div>
        <div className={list.name}>
          <Link to={paths.workbench(project, name, { mode, item: item.number })} className="truncate">
            {item.text?.trim() || item.path || item.number}
          </Link>
        </div>
        <div className={`truncate ${list.detail}`} title={item.comment}>
          {item.comment || (item.text && item.path)}
        </div>
      </div>
    </div>
  );
}

function ItemLabels({ labelling, item: { annotations } }: { labelling: Labelling; item: Item }) {
  const used = [...new Set(annotations.map(({ label }) => label))];
  return (
    <div className={styles.itemLabels}>
      {used.slice(0, MOST_LABELS_SHOWN).map((id) => {
        const own = annotations.filter(({ label }) => label === id);
        const marked = own.find(({ source }) => source === "model" || source === "confirmed");
        return (
          <span key={id} data-source={marked?.source}>
            <LabelName label={labelling.labels.find((label) => label.id === id)} />
            {own.length > 1 && <span className="quiet">×{own.length}</span>}
            {marked && <ModelMark annotation={marked} iconOnly={own.length > 1} />}
          </span>
        );
      })}
      {used.length > MOST_LABELS_SHOWN && <span>+{used.length - MOST_LABELS_SHOWN}</span>}
    </div>
  );
}
