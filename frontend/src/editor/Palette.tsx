import { SearchOutlined } from "@ant-design/icons";
import { Input } from "antd";
import { memo, type PointerEvent, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { compareCategories } from "@/templates/spec";
import { TemplateIcon } from "@/templates/TemplateIcon";
import { templateKey, useCatalog } from "./catalog";
import { canvasElement, useCommands } from "./commands";
import styles from "./Editor.module.css";
import type { Point, Spec } from "./model/types";
import { useText } from "./text";

/** A press that moves fewer pixels than this is a click. */
const DRAG_DISTANCE = 5;

export const Palette = memo(function Palette() {
  const t = useText();
  const project = useProject().name;
  const { newest, specOf } = useCatalog();
  const commands = useCommands();
  const [search, setSearch] = useState("");

  const words = search.toLowerCase().split(/\s+/);
  const found = newest
    .toSorted((one, other) => compareCategories(one.spec.category, other.spec.category))
    .flatMap(({ scope, name, version, spec: declared }) => {
      const template = { scope, name, version };
      const spec = specOf(template);
      const text = [name, declared.title, spec?.title, spec?.category, spec?.description].join(" ").toLowerCase();
      if (!spec || !words.every((word) => text.includes(word))) return [];
      // A category is shown in the words of its first template, which may be the only one that translates it.
      return { template, spec, category: declared.category };
    });
  const named = ({ spec }: { spec: Spec }) => words.every((word) => spec.title?.toLowerCase().includes(word));
  const best = search.trim() ? (found.find(named) ?? found[0]) : undefined;

  return (
    <aside className={styles.palette} aria-label={t("palette.title")} data-palette>
      <div className={styles.search}>
        <Input
          allowClear
          role="searchbox"
          aria-label={t("palette.search")}
          placeholder={t("palette.search")}
          prefix={<SearchOutlined aria-hidden className="quiet" />}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onPressEnter={(event) => best && !event.nativeEvent.isComposing && commands.add(best.template, best.spec)}
        />
      </div>
      <div className={styles.templates}>
        {[...new Set(found.map(({ category }) => category))].map((category) => {
          const members = found.filter((each) => each.category === category);
          return (
            <section key={category}>
              <h2 className="truncate">{members[0]?.spec.category || t("palette.other")}</h2>
              {members.map((each) => (
                <Item
                  key={templateKey(each.template)}
                  spec={each.spec}
                  scope={each.template.scope === "builtin" ? undefined : t(`palette.${each.template.scope}`)}
                  best={each === best}
                  onAdd={(at) => commands.add(each.template, each.spec, at)}
                />
              ))}
            </section>
          );
        })}
        {!found.length && <p className="quiet">{t("palette.none")}</p>}
      </div>
      <Link to={paths.templates(project)} className={styles.manage}>
        {t("palette.manage")}
      </Link>
    </aside>
  );
});

interface ItemProps {
  spec: Spec;
  scope: string | undefined;
  /** It is what Enter in the search box adds. */
  best: boolean;
  onAdd: (at?: Point) => void;
}

function Item({ spec, scope, best, onAdd }: ItemProps) {
  const press = useRef<Point & { dragged: boolean }>(null);
  const [ghost, setGhost] = useState<Point>();

  function start(event: PointerEvent) {
    if (event.button !== 0) return;
    press.current = { x: event.clientX, y: event.clientY, dragged: false };
    event.currentTarget.setPointerCapture(event.pointerId);
  }
  function move({ clientX: x, clientY: y, pointerId, currentTarget }: PointerEvent) {
    if (!press.current || !currentTarget.hasPointerCapture(pointerId)) return;
    press.current.dragged ||= Math.hypot(x - press.current.x, y - press.current.y) > DRAG_DISTANCE;
    if (press.current.dragged) setGhost({ x, y });
  }
  function drop({ clientX: x, clientY: y }: PointerEvent) {
    if (ghost && canvasElement()?.contains(document.elementFromPoint(x, y))) onAdd({ x, y });
  }

  return (
    <>
      <button
        type="button"
        className={styles.template}
        title={spec.description}
        data-template={spec.name}
        data-best={best}
        onPointerDown={start}
        onPointerMove={move}
        onPointerUp={drop}
        onLostPointerCapture={() => setGhost(undefined)}
        // A drag ends with a click too. One by keyboard has no `detail`.
        onClick={({ detail }) => (detail === 0 || !press.current?.dragged) && onAdd()}
      >
        <TemplateIcon spec={spec} size={26} />
        <span className="truncate">{spec.title}</span>
        {scope && <small>{scope}</small>}
      </button>
      {ghost &&
        createPortal(
          <div className={styles.ghost} style={{ translate: `${ghost.x}px ${ghost.y}px` }}>
            <TemplateIcon spec={spec} size={30} />
            <span className="truncate">{spec.title}</span>
          </div>,
          document.body,
        )}
    </>
  );
}
