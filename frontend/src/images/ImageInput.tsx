import { DownOutlined } from "@ant-design/icons";
import { AutoComplete } from "antd";
import { useState } from "react";
import type { ControlProps } from "@/ui/FormField";
import styles from "./images.module.css";
import { useCatalogue } from "./queries";
import { shortName } from "./references";

interface ImageInputProps extends ControlProps {
  value: string;
  onChange: (reference: string) => void;
  placeholder?: string;
  disabled?: boolean;
  invalid?: boolean;
}

/** Offers the project's catalogue, and takes any other image too. */
export function ImageInput({ value, onChange, invalid, ...control }: ImageInputProps) {
  const images = useCatalogue().data ?? [];
  // Only typing narrows the list, or a field that starts out filled would offer nothing.
  const [sought, setSought] = useState("");
  const options = images
    .filter(({ reference, description }) => `${reference} ${description}`.toLowerCase().includes(sought))
    .map(({ reference, description }) => ({
      value: reference,
      title: reference,
      label: (
        <>
          <span className="mono">{shortName(reference)}</span> <span className="quiet">{description}</span>
        </>
      ),
    }));
  return (
    <AutoComplete
      {...control}
      className={styles.input}
      status={invalid ? "error" : undefined}
      suffixIcon={images.length ? <DownOutlined aria-hidden /> : null}
      options={options}
      value={value}
      showSearch={{ filterOption: false, onSearch: (typed) => setSought(typed.trim().toLowerCase()) }}
      onBlur={() => setSought("")}
      onChange={(typed: string) => onChange(typed.trim())}
    />
  );
}
